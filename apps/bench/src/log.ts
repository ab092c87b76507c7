import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, type RecordedQuestion, type Score } from '@daa/spec';
import { Journal, writeJsonLines } from '@daa/io';
import { z } from 'zod';

const LOG_VERSION = 1;

const headerSchema = z.object({
  type: z.literal('header'),
  version: z.literal(LOG_VERSION, 'was written by a later release of DAA'),
  benchmark: z.string(),
  /** The task's settings. */
  settings: z.record(z.string(), z.union([z.string(), z.number()])),
  /** The models, the policy and the limits. */
  setup: z.record(z.string(), z.union([z.string(), z.number()])),
});

const episodeSchema = z.object({
  type: z.literal('episode'),
  arm: z.string(),
  id: z.string(),
  outcome: z.unknown().optional(),
  /** Why the episode broke off. */
  error: z.string().optional(),
  steps: z.number(),
  /** Left out when a model without a price was called. */
  costUsd: z.number().optional(),
  /** By model. */
  calls: z.record(z.string(), z.number()),
  /** How often each reason was given for a decision, such as `review` or `irreversible-tool`. */
  reasons: z.record(z.string(), z.number()),
  recording: z.array(z.custom<RecordedQuestion>()).optional(),
});

const lineSchema = z.discriminatedUnion(
  'type',
  [
    headerSchema,
    episodeSchema,
    z.object({
      type: z.literal('score'),
      arm: z.string(),
      id: z.string(),
      correct: z.boolean(),
      metrics: z.record(z.string(), z.number()).optional(),
    }),
    // Written as each step ends, so that the bill includes episodes that a kill cut short.
    z.object({ type: z.literal('spend'), purpose: z.enum(['agent', 'judge']), usd: z.number().optional() }),
  ],
  'is not the log of a benchmark run',
);

export type Header = Omit<z.output<typeof headerSchema>, 'type' | 'version'>;
export type EpisodeLine = z.output<typeof episodeSchema>;
type Line = z.output<typeof lineSchema>;

export interface Entry extends EpisodeLine {
  score?: Score;
}

export function logPath(folder: string): string {
  return join(folder, 'log.jsonl');
}

/** A run's results, appended one line at a time. A later score replaces an earlier one. */
export class BenchLog {
  readonly path: string;
  /** By arm and by case. */
  readonly entries = new Map<string, Map<string, Entry>>();
  /** A sum is undefined once a model without a price has been called. */
  readonly spentUsd: Record<'agent' | 'judge', number | undefined> = { agent: 0, judge: 0 };
  header!: Header;
  readonly #journal: Journal<Line>;

  private constructor(folder: string) {
    this.path = logPath(folder);
    this.#journal = new Journal(this.path, { kind: 'the log of a benchmark run', firstKey: 'type' });
  }

  static async read(folder: string): Promise<BenchLog> {
    const log = new BenchLog(folder);
    for await (const line of log.#journal.read(lineSchema)) log.#apply(line);
    if (!log.header) throw new InputError(`${log.path}: is not the log of a benchmark run`);
    return log;
  }

  /** Starts a log, or takes up the one in the folder if it is of the same run. */
  static async open(folder: string, header: Header): Promise<BenchLog> {
    const path = logPath(folder);
    if (!existsSync(path)) await writeJsonLines(path, [{ type: 'header', version: LOG_VERSION, ...header }]);
    const log = await BenchLog.read(folder);
    log.checkMatches(header);
    return log;
  }

  checkMatches({ benchmark, settings, setup = this.header.setup }: Omit<Header, 'setup'> & Partial<Header>): void {
    const flat = (header: Header): Record<string, unknown> => ({
      benchmark: header.benchmark,
      ...header.settings,
      ...header.setup,
    });
    const [logged, given] = [flat(this.header), flat({ benchmark, settings, setup })];
    const name = Object.keys({ ...logged, ...given }).find((key) => !isDeepStrictEqual(logged[key], given[key]));
    if (name === undefined) return;
    const [was, is] = [logged, given].map((values) => JSON.stringify(values[name]) ?? 'unset');
    throw new InputError(`${this.path}: is of another run, where "${name}" was ${was}, not ${is}; use another folder`);
  }

  add(line: Exclude<Line, { type: 'header' }>): void {
    this.#journal.append(line);
    // Read back, so that a score is the same now as when it is worked out from the file.
    this.#apply(JSON.parse(JSON.stringify(line)) as Line);
  }

  get(arm: string, id: string): Entry | undefined {
    return this.entries.get(arm)?.get(id);
  }

  #apply(line: Line): void {
    if (line.type === 'header') this.header = line;
    else if (line.type === 'spend') this.spentUsd[line.purpose] = addCosts(this.spentUsd[line.purpose], line.usd);
    else if (line.type === 'episode')
      this.entries.set(line.arm, (this.entries.get(line.arm) ?? new Map<string, Entry>()).set(line.id, line));
    else {
      const entry = this.get(line.arm, line.id);
      if (entry) entry.score = { correct: line.correct, metrics: line.metrics };
    }
  }
}

export function addCosts(first: number | undefined, second: number | undefined): number | undefined {
  return first === undefined || second === undefined ? undefined : first + second;
}
