import type { TaskLoader } from '@daa/spec';
import { loadBrowseCompPlus } from './browsecomp/task.ts';
import { loadFinanceBench } from './financebench/task.ts';
import { loadPlanCraft } from './plancraft/task.ts';
import { loadWorkBench } from './workbench/task.ts';

export type { Episode, Score, Task, TaskLoader, TaskSource } from '@daa/spec';
export { dataSources } from './data-sources.ts';
export { scoreNumeric } from './financebench/numeric.ts';
export { financeBenchRecording } from './financebench/recording.ts';
export { bm25Retriever, type Hit, type Passage, type Retriever } from './shared/search-index.ts';
export { loadBrowseCompPlus, loadFinanceBench, loadPlanCraft, loadWorkBench };

/** The loaders, by the names that `dataSources` uses. */
export const benchmarks: ReadonlyMap<string, TaskLoader> = new Map<string, TaskLoader>([
  ['plancraft', loadPlanCraft],
  ['financebench', loadFinanceBench],
  ['browsecomp-plus', loadBrowseCompPlus],
  ['workbench', loadWorkBench],
]);
