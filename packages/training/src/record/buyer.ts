import { createEngine } from '@daa/engine';
import {
  DaaError,
  errorMessage,
  ModelError,
  type Answer,
  type Arbitrator,
  type Budget,
  type Diversity,
  type Model,
  type ModelRequest,
} from '@daa/spec';
import type { JournalEntry, Purchases } from './journal.ts';
import { patientBudget } from './patient-budget.ts';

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
  budgetReached = false;
  /** By model: how many calls failed, and the last one's message. */
  readonly failures = new Map<string, { count: number; message: string }>();
  readonly #streaks = new Map<Model, number>();
  readonly #engines = new Map<Model, Arbitrator>();
  readonly #options: BuyerOptions;
  readonly #budget: Budget | undefined;

  constructor(options: BuyerOptions) {
    this.#options = options;
    this.#budget = options.budgetUsd === undefined ? undefined : patientBudget(options.budgetUsd);
  }

  /** Undefined when the call failed or was not made. `keep` picks what the journal holds of the answer. */
  async buy(
    slot: string,
    model: Model,
    request: ModelRequest,
    keep?: (answer: Answer) => Partial<JournalEntry>,
  ): Promise<Answer | undefined> {
    const { journal, signal } = this.#options;
    const streak = (): number => this.#streaks.get(model) ?? 0;
    if (this.budgetReached || signal?.aborted || streak() >= MAX_FAILURES_IN_A_ROW) return undefined;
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
      if (error.code === 'budget-exceeded') this.budgetReached = true;
      else
        this.failures.set(model.name, {
          count: (this.failures.get(model.name)?.count ?? 0) + 1,
          message: errorMessage(error),
        });
      if (isOutage(error)) this.#streaks.set(model, streak() + 1);
    }
    this.spentUsd += spentUsd;
    if (answer || spentUsd > 0) journal.append({ version: 1, slot, spentUsd, ...(answer && keep?.(answer)) });
    return answer;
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
