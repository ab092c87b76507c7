import { createEngine } from '@daa/engine';
import {
  DaaError,
  errorMessage,
  InputError,
  ModelError,
  recordedSampleOf,
  type Answer,
  type Arbitrator,
  type Budget,
  type Diversity,
  type Model,
  type ModelRequest,
} from '@daa/spec';
import type { JournalEntry, Purchases } from './journal.ts';
import { patientBudget } from './patient-budget.ts';
import { replyDigest, type Slot } from './slots.ts';

/** A model that fails this often in a row is down or misconfigured, and is not asked again. */
const MAX_FAILURES_IN_A_ROW = 5;
/** Covers the wait for room in the budget as well as the call, which has a time-out of its own. */
const DEADLINE_MS = 6 * 3_600_000;

export interface BuyerOptions {
  journal: Purchases;
  diversity: Diversity;
  budgetUsd: number | undefined;
  signal: AbortSignal | undefined;
}

/** Makes a recording's calls under its budget, and journals each before its result is used. */
export class Buyer {
  spentUsd = 0;
  /** The part of that which went to judges and verifiers. */
  gradingUsd = 0;
  budgetReached = false;
  /** The first error that stopped the buying. */
  fault: Error | undefined;
  #stopped = false;
  /** By model: how many calls failed, and the last one's message. */
  readonly failures = new Map<string, { count: number; message: string }>();
  readonly #streaks = new Map<Model, number>();
  readonly #engines = new Map<Model, Arbitrator>();
  readonly #options: BuyerOptions;
  readonly #budget: Budget | undefined;

  constructor(options: BuyerOptions) {
    this.#options = options;
    this.#budget = options.budgetUsd === undefined ? undefined : patientBudget(options.budgetUsd, () => this.#stopped);
  }

  get isStopped(): boolean {
    return this.#stopped || this.budgetReached || this.#options.signal?.aborted === true;
  }

  stop(fault?: Error): void {
    this.#stopped = true;
    this.fault ??= fault;
  }

  countFailure(name: string, { message }: DaaError): void {
    this.failures.set(name, { count: (this.failures.get(name)?.count ?? 0) + 1, message });
  }

  /** Buys a slot's answer. The slot stays empty if the call fails or is not made. */
  async fill(slot: Slot, request: ModelRequest): Promise<void> {
    const { answer, spentUsd } = await this.#call(slot.model, request);
    if (answer) {
      slot.isNew = true;
      slot.answer = recordedSampleOf({ ...answer, costUsd: answer.costUsd! });
      if (answer.finishReason === 'length') slot.answer.cutOffAt = request.maxOutputTokens;
    }
    if (answer || spentUsd > 0)
      this.#write({ slot: slot.id, spentUsd, modelId: slot.model.modelId, answer: slot.answer });
  }

  /** Asks a judge or a verifier's model about a slot's answer. */
  async consult(slot: Slot, model: Model, request: ModelRequest): Promise<Answer> {
    const { answer, spentUsd } = await this.#call(model, request);
    this.gradingUsd += spentUsd;
    if (spentUsd > 0) this.#write({ slot: slot.id, spentUsd });
    if (!answer) throw new DaaError('no-answer', `${model.name} was not heard`);
    return answer;
  }

  /** Journals what such calls found. */
  note(slot: Slot, finding: Pick<JournalEntry, 'verdict' | 'check'>): void {
    this.#write({ slot: slot.id, spentUsd: 0, reply: replyDigest(slot.answer!), ...finding });
  }

  #write(entry: Omit<JournalEntry, 'version'>): void {
    try {
      this.#options.journal.append({ version: 1, ...entry });
    } catch (cause) {
      const message = `${errorMessage(cause)}. Nothing more was bought. Make room, and run the command again.`;
      this.stop(new InputError(message, { cause }));
    }
  }

  async #call(model: Model, request: ModelRequest): Promise<{ answer?: Answer; spentUsd: number }> {
    const streak = (): number => this.#streaks.get(model) ?? 0;
    if (this.isStopped || streak() >= MAX_FAILURES_IN_A_ROW) return { spentUsd: 0 };
    let spentUsd = 0;
    let answer: Answer | undefined;
    try {
      ({ answer } = await this.#engineOf(model).step(request, {
        model: model.name,
        budget: this.#budget,
        onDecision: (record) => (spentUsd = record.costUsd ?? 0),
      }));
      this.#streaks.set(model, 0);
    } catch (error) {
      if (!(error instanceof DaaError)) throw error;
      if (error.code === 'budget-exceeded') this.budgetReached ||= !this.#stopped;
      else this.countFailure(model.name, error);
      if (isOutage(error)) this.#streaks.set(model, streak() + 1);
    }
    this.spentUsd += spentUsd;
    return { answer, spentUsd };
  }

  #engineOf(model: Model): Arbitrator {
    const engine =
      this.#engines.get(model) ??
      createEngine({ premium: model, diversity: this.#options.diversity, deadlineMs: DEADLINE_MS });
    this.#engines.set(model, engine);
    return engine;
  }
}

// A model that cannot take some questions may well take the next.
function isOutage(error: DaaError): boolean {
  return error instanceof ModelError && error.fault !== 'context-overflow' && error.fault !== 'bad-request';
}
