import { readText } from '@daa/io';
import type { Question } from '@daa/spec';
import { readQuestions } from '@daa/spec/files';
import { readTaskTable } from './task-table.ts';

/** Reads a task file: a table if it is named `.csv` or `.tsv`, and JSON Lines otherwise. */
export async function readTasks(path: string): Promise<Question[]> {
  const isTable = /\.[ct]sv(\.gz)?$/i.test(path);
  return readQuestions(path, isTable ? readTaskTable(await readText(path), path) : undefined);
}
