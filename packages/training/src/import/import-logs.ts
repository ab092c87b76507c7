import { InputError, type Question, type RecordedQuestion } from '@daa/spec';
import type { Templates } from '../tasks/columns.ts';
import { placeholdersIn } from '../tasks/template.ts';
import { collect, type CollectOptions } from './collect.ts';
import { logFiles } from './entries.ts';
import type { Pool } from './pool.ts';
import { questionsOf } from './questions.ts';
import type { Tallied } from './tally.ts';

/** More distinct text than this is sampled, which bounds the memory that any log takes. */
const MAX_CHARACTERS = 128 * 2 ** 20;

export interface ImportOptions extends Templates, Pick<CollectOptions, 'onProgress'> {
  pool: Pool;
  /** Keep whole conversations, drawn at random, until they hold this many questions. */
  sample?: number;
  seed?: number;
}

export interface ImportResult {
  questions: RecordedQuestion[];
  /** The calls in the logs, by format. */
  calls: Record<string, number>;
  /** Whether the questions are a sample of those calls. */
  isSample: boolean;
  skipped: Tallied[];
  /** What was assumed or left out, in sentences. */
  notes: string[];
}

/** Reads logs, or folders of logs, into the rows of a recording. The logged answers of the pool's models are kept. */
export function importLogs(paths: readonly string[], options: ImportOptions): Promise<ImportResult> {
  const { sample = Infinity, seed = 1 } = options;
  return read(paths, options.pool, {
    ...options,
    isTaskFile: false,
    limits: { steps: sample, characters: MAX_CHARACTERS, seed },
  });
}

export interface TaskFileOptions extends Templates {
  /** Without a pool, the answers that a file holds cannot be matched or priced, and are left out. */
  pool?: Pool;
  /** Is told what was assumed or left out. */
  onNote?: (note: string) => void;
}

/** Reads every question of a task file, a recording or a log. A faulty row of a task file is refused. */
export async function readTasks(
  path: string,
  options: TaskFileOptions = {},
): Promise<(Question & Partial<RecordedQuestion>)[]> {
  const limits = { steps: Infinity, characters: Infinity, seed: 1 };
  const { questions, skipped, notes } = await read([path], options.pool, { ...options, isTaskFile: true, limits });
  for (const note of [...skipped.map(describeSkipped), ...notes]) options.onNote?.(note);
  return questions;
}

export function describeSkipped({ count, reason, first }: Tallied): string {
  return `Skipped ${count}: ${reason} (${count > 1 ? 'first at ' : ''}${first})`;
}

async function read(paths: readonly string[], pool: Pool | undefined, options: CollectOptions): Promise<ImportResult> {
  if (options.prompt !== undefined && placeholdersIn(options.prompt).length === 0)
    throw new InputError('--prompt: names no column, so every question would be the same. Write a column as {{Name}}.');
  const collected = await collect(await logFiles(paths), options);
  const { questions, notes } = questionsOf(collected, pool, options.isTaskFile);
  const skipped = collected.skipped.list();
  if (questions.length === 0)
    throw new InputError(
      [
        `${paths.length > 3 ? 'The logs hold' : `${paths.join(', ')}: holds`} no questions`,
        ...skipped.slice(0, 5).map(describeSkipped),
      ].join('\n'),
    );
  if (collected.calls['Claude Code'])
    notes.push(
      "Claude Code's transcripts leave out its system prompt. The other models go without it, and do not pay for it.",
    );
  return { questions, calls: collected.calls, isSample: collected.isSample, skipped, notes };
}
