export type { Checkpoint } from './checkpoints.ts';
export { estimateRecording, totalEstimate, type CostRange, type ModelEstimate } from './estimate.ts';
export type { Grader } from './grade.ts';
export { planRecording, type PlanOptions, type RecordingPlan } from './plan.ts';
export { record, type RecordOptions, type RecordResult } from './record.ts';
