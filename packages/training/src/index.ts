export * from './statistics/index.ts';
export type { Dataset, Outcome } from './dataset/dataset.ts';
export { prepareDataset, type DatasetOptions } from './dataset/prepare.ts';
export { replayPolicy } from './dataset/replay.ts';
export { COST_WEIGHTS, fitPolicies, type Ablation, type FitOptions } from './fit/fit.ts';
