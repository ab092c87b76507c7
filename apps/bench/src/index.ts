export { scriptedModel } from '@daa/core';
export type { Episode, Score, Task, TaskLoader } from '@daa/spec';
export { loadTask } from './load-task.ts';
export type { ArmKind, BenchOptions } from './options.ts';
export { recordedSteps } from './recording.ts';
export { rescoreBench, runBench, type RescoreOptions } from './run.ts';
export type { ArmSummary, BenchSummary, Comparison } from './summary.ts';
export { summaryNotes, summaryTables } from './tables.ts';
