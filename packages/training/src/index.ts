export {
  clopperPearson,
  mcNemar,
  nonInferiorityPValue,
  pairedBootstrap,
  type Estimate,
  type Interval,
} from '@daa/stats';
export { prepareDataset, type DatasetOptions, type ServingParts } from './dataset/prepare.ts';
export * from './record/index.ts';
export { patientBudget } from './record/patient-budget.ts';
export { trainPolicy, type Training, type TrainOptions } from './certify/train-policy.ts';
export { crossValidate, type CrossValidation, type CrossValidationOptions } from './evaluate/cross-validate.ts';
export { evaluatePolicy, type PolicyEvaluation, type PolicyEvaluationOptions } from './evaluate/evaluate-policy.ts';
export * from './report/index.ts';
export type { RecordedQuestion } from '@daa/spec';
export { compareChains, type ChainComparison, type ChainOptions } from './chains/compare-chains.ts';
export {
  COST_WEIGHTS,
  fitPolicies,
  replayPolicy,
  type Ablation,
  type Dataset,
  type FitOptions,
  type Outcome,
} from '@daa/router/fit';
export * from './runs/index.ts';
export * from './import/index.ts';
export { splitForStream, streamRecording, type StreamOptions, type StreamResult } from './stream/stream.ts';
