export { dataSources } from './data-sources.ts';
export { loadPlanCraft } from './plancraft/task.ts';
export { loadWorkBench } from './workbench/task.ts';
