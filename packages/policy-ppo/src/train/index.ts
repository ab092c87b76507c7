export type { Backend } from './backend.ts';
export { checkpointSchema, type Checkpoint, type UpdateLog } from './checkpoint.ts';
export { DEFAULT_HYPERPARAMETERS, PAPER_HYPERPARAMETERS, type Hyperparameters } from './hyperparameters.ts';
export { fitSupervised, type SupervisedOptions } from './supervised.ts';
export { trainPpo, type PpoOptions, type PpoResult } from './trainer.ts';
