export { crossValidateRuns, type RunComparison, type RunComparisonOptions } from './cross-validate.ts';
export { evaluateRunPolicy, type RunEvaluation } from './evaluate-policy.ts';
export * from './report.ts';
export { trainRunPolicy, type RunTraining, type RunTrainOptions } from './train.ts';
