export type { Grader } from './grade.ts';
export { estimateRecording, planRecording, type ModelEstimate, type PlanOptions, type RecordingPlan } from './plan.ts';
export { record, type RecordOptions, type RecordResult } from './record.ts';
export { readTasks } from './tasks.ts';
