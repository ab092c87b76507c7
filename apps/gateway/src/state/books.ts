import { randomUUID } from 'node:crypto';
import { errorMessage } from '@daa/spec';
import type { Log } from '../settings.ts';
import type { Tallies } from './stores.ts';

/** The most that a killed process leaves out of the books. Budgets do not depend on them. */
const FLUSH_MS = 100;
const RETRY_MS = 2000;
const DAY_MS = 86_400_000;

/** What was counted, and for whom. A part that does not apply is empty. */
export interface Heading {
  client: string;
  route: string;
  model: string;
  measure: string;
}

export interface Entry extends Heading {
  /** A UTC date, such as 2030-01-31. */
  day: string;
  /** A count, or nanodollars. */
  amount: number;
}

/** Daily counts and amounts that outlast the process, and that replicas add up. They hold no text of a request. */
export class Books {
  /** Why the last write failed, until one succeeds. */
  fault: string | undefined;
  readonly #tallies: Tallies;
  readonly #clock: () => number;
  readonly #log: Log;
  #pending = new Map<number, Map<string, number>>();
  /** Each is sent again under the same id until the store has it. */
  readonly #unsent: { id: string; day: string; amounts: Map<string, number> }[] = [];
  #timer: NodeJS.Timeout | undefined;
  #flushing = Promise.resolve();

  constructor(tallies: Tallies, clock: () => number, log: Log) {
    this.#tallies = tallies;
    this.#clock = clock;
    this.#log = log;
  }

  add({ client, route, model, measure }: Heading, amount: number): void {
    if (amount === 0 || !Number.isFinite(amount)) return;
    const day = Math.floor(this.#clock() / DAY_MS);
    const amounts = this.#pending.get(day) ?? this.#pending.set(day, new Map()).get(day)!;
    // Only a model's name may hold a tab, so it comes last.
    const field = `${client}\t${route}\t${measure}\t${model}`;
    amounts.set(field, (amounts.get(field) ?? 0) + Math.round(amount));
    this.#flushIn(FLUSH_MS);
  }

  /** The entries of today and the days before it. */
  async read(dayCount: number): Promise<Entry[]> {
    await this.flush();
    const today = Math.floor(this.#clock() / DAY_MS);
    const days = Array.from({ length: dayCount }, (_, back) => dateOf(today - back));
    return (await this.#tallies.read(days)).map(({ day, field, amount }) => {
      const [client = '', route = '', measure = '', ...model] = field.split('\t');
      return { day, client, route, measure, model: model.join('\t'), amount };
    });
  }

  /** It never rejects. */
  flush(): Promise<void> {
    return (this.#flushing = this.#flushing.then(() => this.#write()));
  }

  async close(): Promise<void> {
    await this.flush();
    clearTimeout(this.#timer);
  }

  #flushIn(ms: number): void {
    this.#timer ??= setTimeout(() => void this.flush(), ms).unref();
  }

  async #write(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      await this.#send();
      for (const [day, amounts] of this.#pending) this.#unsent.push({ id: randomUUID(), day: dateOf(day), amounts });
      this.#pending = new Map();
      await this.#send();
      this.fault = undefined;
    } catch (error) {
      if (!this.fault) this.#log(`The books cannot be written, and wait in memory: ${errorMessage(error)}`);
      this.fault = errorMessage(error);
      this.#flushIn(RETRY_MS);
    }
  }

  async #send(): Promise<void> {
    for (let batch; (batch = this.#unsent[0]); this.#unsent.shift())
      await this.#tallies.add(batch.id, batch.day, batch.amounts);
  }
}

function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}
