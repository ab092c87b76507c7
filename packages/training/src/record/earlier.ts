// The recording that is being completed, and the copies of it that were kept when answers were replaced.
import { existsSync, statSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeAtomically } from '@daa/io';
import { InputError, isSystem, type Question, type RecordedQuestion } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { byRequest, digestOf } from './digests.ts';

type Keyed<Row = RecordedQuestion> = Map<string, Row>;

const EXTENSION = /(\.jsonl)?(\.gz)?$/i;

/** The copies of `recording.jsonl` are `recording.old-1.jsonl` and so on. The newest comes first. */
async function copiesOf(out: string): Promise<{ path: string; number: number }[]> {
  const names = await readdir(dirname(out)).catch(() => []);
  return names
    .map((name) => ({ path: join(dirname(out), name), number: Number(/.*\.old-(\d+)/.exec(name)?.[1]) }))
    .filter(({ path, number }) => basename(path) === basename(copyPath(out, number)))
    .sort((first, second) => second.number - first.number);
}

function copyPath(out: string, number: number): string {
  return out.replace(EXTENSION, `.old-${number}$&`);
}

export async function readEarlier(out: string): Promise<{ current: Keyed; copies: Keyed[] }> {
  const read = async (path: string): Promise<Keyed> => byRequest(existsSync(path) ? await readRecording(path) : []);
  return { current: await read(out), copies: await Promise.all((await copiesOf(out)).map(({ path }) => read(path))) };
}

/** Copies the recording before some of its answers are replaced, and returns the copy's path. */
export async function keepCopy(out: string): Promise<string> {
  const path = copyPath(out, ((await copiesOf(out))[0]?.number ?? 0) + 1);
  await writeAtomically(path, await readFile(out));
  return path;
}

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  return `${file?.ino} ${file?.size} ${file?.mtimeMs}`;
}

/**
 * The recorded questions that the tasks now ask in another form, such as under a new system prompt.
 * Any other question that the tasks lack means that this is the recording of another job.
 */
export function outdatedQuestions(out: string, current: Keyed, wanted: Keyed<Question>): RecordedQuestion[] {
  const strays = [...current].flatMap(([key, question]) => (wanted.has(key) ? [] : [question]));
  if (strays.length === 0) return strays;
  const turnsOf = ({ messages }: Question): string => digestOf(messages.filter((message) => !isSystem(message)));
  const turns = new Set([...wanted.values()].map(turnsOf));
  // Ids alone prove little, since files without them are numbered by line.
  const ids = new Set(strays.length < current.size ? [...wanted.values()].map(({ id }) => id) : []);
  const foreign = strays.find((stray) => !ids.has(stray.id) && !turns.has(turnsOf(stray)));
  if (!foreign) return strays;
  throw new InputError(
    `${out}: holds the question ${JSON.stringify(foreign.id)}, which the tasks do not. Record to another file.`,
  );
}
