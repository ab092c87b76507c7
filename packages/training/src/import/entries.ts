import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage, InputError } from '@daa/spec';
import { Fields } from '../rows/fields.ts';
import { readRows } from '../rows/read-rows.ts';
import { headerColumns, type Templates } from '../tasks/columns.ts';
import { anthropicBatch, openAiBatch } from './formats/batch.ts';
import { claudeCode } from './formats/claude-code.ts';
import { codex } from './formats/codex.ts';
import { langfuse } from './formats/langfuse.ts';
import { langSmith } from './formats/langsmith.ts';
import { liteLlm } from './formats/litellm.ts';
import { openTelemetry } from './formats/open-telemetry.ts';
import { promptfoo } from './formats/promptfoo.ts';
import { recording } from './formats/recording.ts';
import type { Entry, LogFormat, LogReader } from './log-format.ts';

/** The first that matches a row reads it. */
const FORMATS = [
  recording,
  openAiBatch,
  anthropicBatch,
  codex,
  promptfoo,
  langSmith,
  liteLlm,
  openTelemetry,
  langfuse,
  claudeCode,
];
const LOG_FILE = /\.(jsonl?|ndjson|[ct]sv|xlsx)(\.gz)?$/i;

/** An entry, or the fault that kept a row from giving one. */
export interface Placed {
  entry: Entry | { kind: 'fault'; reason: string };
  format: LogFormat;
  place: string;
}

/** The paths, with each folder replaced by the logs at any depth in it. */
export async function logFiles(paths: readonly string[]): Promise<string[]> {
  const lists = paths.map(async (path) => {
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
    const found = await readdir(path, { recursive: true, withFileTypes: true });
    const files = found.filter(
      (file) => !file.isDirectory() && LOG_FILE.test(file.name) && !/^(\.|~\$)/.test(file.name),
    );
    if (files.length === 0) throw new InputError(`${path}: is a folder with no logs in it`);
    return files.map((file) => join(file.parentPath, file.name)).sort();
  });
  return [...new Set((await Promise.all(lists)).flat())];
}

/** Streams a file's entries. A row that is of no log's format is read as `tasks`. */
export async function* readEntries(
  path: string,
  tasks: LogFormat,
  templates: Templates,
  idPrefix = '',
): AsyncGenerator<Placed> {
  const readers = new Map<LogFormat, LogReader>();
  // A template makes a task of any row, whatever its columns are named.
  const formats = templates.prompt === undefined ? FORMATS : [];
  let format = tasks;
  for await (const row of readRows(path, headerColumns(templates))) {
    const { place, fault } = row;
    if (fault !== undefined) {
      yield { entry: { kind: 'fault', reason: fault }, format, place };
      continue;
    }
    const fields = new Fields(row.value);
    if (!format.ownsFile) format = formats.find((candidate) => candidate.matches(fields)) ?? tasks;
    if (format !== tasks && templates.system !== undefined)
      throw new InputError(`--system: ${path} holds whole requests (${format.name}), which a template cannot change`);
    if (!readers.has(format)) readers.set(format, format.open());
    try {
      for (const entry of readers.get(format)!.read(fields, { ...row, defaultId: idPrefix + row.defaultId }))
        yield { entry, format, place };
    } catch (error) {
      yield { entry: { kind: 'fault', reason: reasonOf(error) }, format, place };
    }
  }
  for (const [ended, reader] of readers)
    for (const entry of reader.end?.() ?? []) yield { entry, format: ended, place: path };
}

/** Why a row is of no use. Nesting too deep for the stack is the row's fault; any other surprise is not. */
export function reasonOf(error: unknown): string {
  if (error instanceof RangeError) return 'is nested too deeply';
  if (!(error instanceof InputError)) throw error;
  return errorMessage(error)
    .replace(/^request: /, '')
    .replace(' by this gateway', '');
}
