import { basename } from 'node:path';
import { InputError } from '@daa/spec';
import type { Templates } from '../tasks/columns.ts';
import { taskFormat } from '../tasks/task-format.ts';
import { readEntries, reasonOf, type Placed } from './entries.ts';
import { NOT_A_MODEL_CALL, type Call, type Exchange, type LogFormat, type LoggedAnswer } from './log-format.ts';
import { ConversationSample, type SampleLimits } from './sample.ts';
import { Tally } from './tally.ts';

/** A call that the sample has kept. */
export interface Step extends Omit<Exchange, 'answer' | 'unused'>, Omit<Call, 'kind' | 'read'> {
  logged: LoggedAnswer[];
  place: string;
  /** Set for a row that a person wrote, not a log. */
  isTask: boolean;
}

export interface CollectOptions extends Templates {
  limits: SampleLimits;
  /** Refuse a task file with a faulty row, where a log's would be skipped. */
  isTaskFile: boolean;
  onProgress?: (done: number, total: number) => void;
}

export interface Collected {
  steps: Step[];
  /** The calls in the files, by format. */
  calls: Record<string, number>;
  isSample: boolean;
  skipped: Tally;
  unused: Tally;
}

const NO_REQUEST = "is a result whose request is in none of the files; add the batch's input file";

/** Reads the files once for their calls, and those with details once more, for the calls that were kept. */
export async function collect(files: readonly string[], options: CollectOptions, useOuter = false): Promise<Collected> {
  const tasks = taskFormat({ ...options, isLog: !options.isTaskFile });
  const sample = new ConversationSample<Step>(options.limits);
  const [calls, skipped, unused] = [{} as Record<string, number>, new Tally(), new Tally()];
  const withDetails = new Set<string>();
  let hasOuter = false;

  const isTask = (format: LogFormat): boolean => format === tasks || format.name === 'recording';
  const refuse = (reason: string, { format, place }: Placed): void => {
    if (options.isTaskFile && isTask(format)) throw new InputError(`${place}: ${reason}`);
    skipped.add(reason, place);
  };
  const keep = ({ kind, read, ...call }: Call, placed: Placed): void => {
    const { format, place } = placed;
    calls[format.name] = (calls[format.name] ?? 0) + 1;
    const key = call.conversation ?? call.id;
    if (!sample.admits(key)) return;
    try {
      const { answer, unused: names = [], ...exchange } = read();
      for (const name of names) unused.add(name, place);
      const step = { ...call, ...exchange, logged: answer ? [answer] : [], place, isTask: isTask(format) };
      sample.add(key, step, JSON.stringify([answer, exchange.answers, exchange.expected]).length);
    } catch (error) {
      refuse(reasonOf(error), placed);
    }
  };

  for (const [index, file] of files.entries()) {
    // Rows without ids are numbered, which must not join the conversations of two files.
    for await (const placed of readEntries(file, tasks, options, files.length > 1 ? `${basename(file)}:` : '')) {
      const { entry, place } = placed;
      if (entry.kind === 'fault') refuse(entry.reason, placed);
      else if (entry.kind === 'skip') skipped.add(entry.reason, place);
      else if (entry.kind === 'detail') withDetails.add(file);
      else if (!entry.isOuter || useOuter) keep(entry, placed);
      else {
        hasOuter = true;
        skipped.add(NOT_A_MODEL_CALL, place);
      }
    }
    options.onProgress?.(index + 1, files.length);
  }
  if (hasOuter && Object.keys(calls).length === 0) return collect(files, options, true);

  const collected = { steps: sample.steps(), calls, isSample: sample.isPartial, skipped, unused };
  for (const file of withDetails) await addDetails(readEntries(file, tasks, options), collected);
  return collected;
}

async function addDetails(entries: AsyncIterable<Placed>, { steps, isSample, skipped }: Collected): Promise<void> {
  const byId = Map.groupBy(steps, (step) => step.id);
  const byTrace = Map.groupBy(steps, (step) => step.trace);
  for await (const { entry, place } of entries) {
    if (entry.kind !== 'detail') continue;
    const own = byTrace.get(entry.of) ?? byId.get(entry.of) ?? [];
    if (own.length === 0 && isSample) continue;
    try {
      const { answer, scores, conversation, tags } = entry.read();
      if (answer && own.length === 0) skipped.add(NO_REQUEST, place);
      if (answer) own[0]?.logged.push(answer);
      for (const step of own)
        Object.assign(step, { conversation: conversation ?? step.conversation, tags: step.tags ?? tags });
      // A trace's score is about its last answer.
      const last = own.toSorted((first, second) => (first.time || 0) - (second.time || 0)).at(-1);
      for (const logged of last?.logged ?? []) logged.scores = { ...scores, ...logged.scores };
    } catch (error) {
      skipped.add(reasonOf(error), place);
    }
  }
}
