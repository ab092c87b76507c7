export { evaluateEncoder, type EvaluationRow } from './evaluate.ts';
export { readExamples, type Example } from './examples.ts';
export { trainEncoder, type TrainOptions, type Training } from './train.ts';
