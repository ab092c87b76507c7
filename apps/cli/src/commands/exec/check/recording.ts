import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readLines, withLock, writeAtomically } from '@daa/io';
import { InputError, type RecordedRun, type RecordedTask } from '@daa/spec';
import { holdsRuns } from '@daa/spec/files';
import pRetry from 'p-retry';
import type { CommandAttempt } from './attempt.ts';

async function hasLines(path: string): Promise<boolean> {
  if (existsSync(path)) for await (const _line of readLines(path)) return true;
  return false;
}

export async function checkRecordingPath(path: string): Promise<void> {
  if ((await hasLines(path)) && !(await holdsRuns(path)))
    throw new InputError(`--record: ${path} is not a recording of whole runs; name another file`);
}

/** Adds the task to a recording. The check is the only judge here, so it also stands for success. */
export async function recordTask(path: string, text: string, attempts: readonly CommandAttempt[]): Promise<void> {
  const runs = Object.create(null) as Record<string, RecordedRun[]>;
  for (const { model, verdict, costUsd, latencyMs } of attempts) {
    if (costUsd === undefined) continue;
    const { passed } = verdict;
    (runs[model] ??= []).push({ success: passed, passedCheck: passed, costUsd, latencyMs: Math.round(latencyMs) });
  }
  const task: RecordedTask = { id: randomUUID(), messages: [{ role: 'user', content: text }], runs };
  async function* lines(): AsyncGenerator<string> {
    if (existsSync(path)) for await (const { value } of readLines(path)) yield `${value}\n`;
    yield `${JSON.stringify(task)}\n`;
  }
  // Another run may be adding its own line.
  await pRetry(() => withLock(path, () => writeAtomically(path, lines())), { retries: 6, minTimeout: 100 });
}
