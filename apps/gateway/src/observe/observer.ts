import { errorMessage, type ArbitratorOptions, type CallRecord, type DecisionRecord } from '@daa/spec';
import type { Fault } from '../http/fault.ts';
import type { Log } from '../settings.ts';
import type { Books } from '../state/books.ts';
import { NANO } from '../state/stores.ts';
import type { Metrics } from './metrics.ts';

const RECENT_DECISIONS = 50;
/** These say nothing of a model's health. */
const REQUEST_FAULTS = ['bad-request', 'context-overflow'];

/** Whose books a cost goes in. */
export interface Payer {
  client: string;
  /** Left out for a request that names its model, which saves nothing. */
  route?: string;
  /** Left out for what a client asked for. */
  purpose?: 'audit' | 'shadow';
}

export interface RecentDecision {
  payer: Payer;
  record: DecisionRecord;
}

/** Calls to one model that have failed since its last answer. */
export interface Outage {
  since: number;
  calls: number;
  error: string;
}

/** The books' measures. Some are followed by a colon and a label. */
export type Measure =
  | 'answers'
  | 'estimated'
  | `${'spent' | 'checking' | 'saved'}-unpriced`
  | 'spent'
  | 'checking'
  | 'saved'
  | 'premium'
  | `${'failed-request' | 'failed-call' | 'reason' | 'sample' | 'shadow-answer'}:${string}`;

/** Every request and every cost passes through here, on its way to the metrics, the books and the user's callback. */
export class Observer {
  /** Oldest first. */
  readonly recent: RecentDecision[] = [];
  readonly outages = new Map<string, Outage>();
  readonly #metrics: Metrics;
  readonly #books: Books;
  readonly #log: Log;
  readonly #onDecision: ArbitratorOptions['onDecision'];

  constructor(metrics: Metrics, books: Books, log: Log, onDecision: ArbitratorOptions['onDecision']) {
    this.#metrics = metrics;
    this.#books = books;
    this.#log = log;
    this.#onDecision = onDecision;
  }

  /** The client is undefined when its key was not accepted. */
  request(protocol: string, client: string | undefined, fault?: Fault): void {
    this.#metrics.requests.inc({ protocol, code: fault?.code ?? 'ok' });
    if (fault) this.#enter({ client: client ?? '' }, '', `failed-request:${fault.code}`, 1);
  }

  step(payer: Payer, record: DecisionRecord): void {
    // An audit on the step's own path: a cheap answer was withheld, and the premium model was asked instead.
    const auditor = decidingReason(record) === 'audit' ? record.chosen : undefined;
    for (const call of record.calls) {
      this.charge(call.model === auditor ? { ...payer, purpose: 'audit' } : payer, call.model, call.costUsd);
      if (call.estimated) this.#enter(payer, call.model, 'estimated', 1);
      this.#noteOutcome(payer, call, record.startedAt);
    }
    if (record.costUsd === undefined) this.#metrics.unpriced.inc();
    if (payer.route !== undefined) this.#noteSaving(payer, record);
    if (!payer.purpose) this.#noteServed(payer, record);
    if (this.#onDecision) void this.#tell(record);
  }

  /** One call, whose cost is undefined if it has no price. */
  charge(payer: Payer, model: string, costUsd: number | undefined): void {
    const { client, purpose } = payer;
    this.#metrics.calls.inc({ model });
    if (costUsd !== undefined) this.#metrics.cost.inc({ purpose: purpose ?? 'serve', client }, costUsd);
    this.#enterUsd(payer, model, 'spent', costUsd);
    if (purpose) this.#enterUsd(payer, model, 'checking', costUsd);
  }

  /** A request that was drawn for shadow calls or an audit. */
  sample(payer: Required<Payer>, outcome: string): void {
    this.#metrics.samples.inc({ purpose: payer.purpose, outcome });
    if (payer.purpose === 'shadow') this.#enter(payer, '', `sample:${outcome}`, 1);
  }

  shadowAnswer(payer: Payer, model: string, agrees: boolean): void {
    this.#metrics.comparisons.inc({ model, agrees: String(agrees) });
    this.#enter(payer, model, `shadow-answer:${agrees ? 'same' : 'different'}`, 1);
  }

  #noteOutcome(payer: Payer, { model, error }: CallRecord, at: number): void {
    if (error === undefined) return void this.outages.delete(model);
    // The client left, or another model's answer made this one needless.
    if (error === 'aborted') return;
    this.#metrics.failedCalls.inc({ model, error });
    this.#enter(payer, model, `failed-call:${error}`, 1);
    if (REQUEST_FAULTS.includes(error)) return;
    const { since = at, calls = 0 } = this.outages.get(model) ?? {};
    this.outages.set(model, { since, calls: calls + 1, error });
  }

  #noteSaving(payer: Payer, { savedUsd, premiumCostUsd = 0, chosen, calls }: DecisionRecord): void {
    const model = chosen ?? calls[0]?.model ?? '';
    this.#enterUsd(payer, model, 'saved', savedUsd);
    if (savedUsd === undefined) return;
    this.#metrics.saved.inc(savedUsd);
    this.#metrics.baseline.inc(premiumCostUsd);
    this.#enter(payer, model, 'premium', premiumCostUsd * NANO);
  }

  #noteServed(payer: Payer, record: DecisionRecord): void {
    const { chosen, decisions, latencyMs } = record;
    this.#metrics.duration.observe(latencyMs / 1000);
    for (const { strategy, reason } of decisions) this.#metrics.decisions.inc({ strategy, reason });
    if (this.recent.push({ payer, record }) > RECENT_DECISIONS) this.recent.shift();
    if (chosen === undefined) return;
    this.#metrics.answers.inc({ model: chosen });
    this.#enter(payer, chosen, 'answers', 1);
    this.#enter(payer, chosen, `reason:${decidingReason(record)}`, 1);
  }

  #enter({ client, route = '' }: Payer, model: string, measure: Measure, amount: number): void {
    this.#books.add({ client, route, model, measure }, amount);
  }

  #enterUsd(payer: Payer, model: string, measure: 'spent' | 'checking' | 'saved', usd: number | undefined): void {
    if (usd === undefined) this.#enter(payer, model, `${measure}-unpriced`, 1);
    else this.#enter(payer, model, measure, usd * NANO);
  }

  async #tell(record: DecisionRecord): Promise<void> {
    try {
      await (this.#onDecision!(record) as unknown);
    } catch (error) {
      this.#log(`onDecision failed: ${errorMessage(error)}`);
    }
  }
}

/** Why this model answered. Accepting the premium model's answer says nothing; the reason for asking it does. */
export function decidingReason({ decisions }: DecisionRecord): string {
  return decisions.findLast(({ reason }) => reason !== 'premium')?.reason ?? 'premium';
}
