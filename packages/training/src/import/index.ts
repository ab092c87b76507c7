export { logFiles } from './entries.ts';
export {
  describeSkipped,
  importLogs,
  readTasks,
  type ImportOptions,
  type ImportResult,
  type TaskFileOptions,
} from './import-logs.ts';
export type { Pool } from './pool.ts';
