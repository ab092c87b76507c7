import { DaaError, errorMessage, type Budget, type Model, type Reservation } from '@daa/spec';
import { worstCase } from './estimate.ts';
import type { Prompt } from './prompt.ts';

// A cap holds only if every call has an output limit, so a request without one is given one, between these.
const LEAST_OUTPUT_TOKENS = 256;
const USUAL_OUTPUT_TOKENS = 2048;
const MOST_OUTPUT_TOKENS = 32_768;
/** A limit that servers accept when the model's own maximum is unknown. */
const SAFE_OUTPUT_TOKENS = 8192;
/** Beyond the usual output limit, a step holds only this share of a budget that other steps draw on. */
const FAIR_SHARE = 1 / 16;

export interface Quote {
  /** The output limit to send. */
  outputTokens: number | undefined;
  /** The most that the call can cost. */
  mostUsd: number;
}

/** The request's output limit, or the model's where that is lower. */
export function outputLimit({ capabilities }: Model, { request }: Prompt): number | undefined {
  return request.maxOutputTokens && Math.min(request.maxOutputTokens, capabilities.maxOutputTokens ?? Infinity);
}

/** All the budgets that one step spends from. */
export class Wallet {
  readonly #own: readonly Budget[];
  readonly #shared: readonly Budget[];
  #ownUsd = Infinity;
  #sharedUsd = Infinity;

  /** Only this step draws on its `own` budgets, whereas concurrent steps draw on the `shared` ones. */
  constructor(own: readonly Budget[], shared: readonly Budget[]) {
    this.#own = own;
    this.#shared = shared;
  }

  get capped(): boolean {
    return this.#own.length + this.#shared.length > 0;
  }

  /** As last read, less what this step has spent since. */
  get remainingUsd(): number {
    return Math.max(0, Math.min(this.#ownUsd, this.#sharedUsd));
  }

  async refresh(): Promise<void> {
    const least = async (budgets: readonly Budget[]): Promise<number> =>
      Math.min(...(await Promise.all(budgets.map((budget) => budget.remainingUsd()))));
    [this.#ownUsd, this.#sharedUsd] = await Promise.all([least(this.#own), least(this.#shared)]).catch(failClosed);
  }

  /** The smallest amount that the call could be held to. */
  leastUsd(model: Model, prompt: Prompt): number {
    if (!this.capped) return 0;
    if (!model.price) return Infinity;
    const { promptUsd, outputTokenUsd } = worstCase(model, model.price, prompt);
    return promptUsd + outputTokenUsd * (outputLimit(model, prompt) ?? LEAST_OUTPUT_TOKENS);
  }

  /** Bounds calls that go out together. What is left after their least amounts is shared out evenly. */
  quote(calls: readonly { model: Model; prompt: Prompt }[]): Quote[] {
    const leastUsd = calls.reduce((sum, { model, prompt }) => sum + this.leastUsd(model, prompt), 0);
    const spareUsd = Math.max(0, this.remainingUsd - leastUsd) / calls.length;
    return calls.map(({ model, prompt }) => {
      const outputTokens = outputLimit(model, prompt);
      if (!this.capped || !model.price || outputTokens) return { outputTokens, mostUsd: this.leastUsd(model, prompt) };
      const { promptUsd, outputTokenUsd } = worstCase(model, model.price, prompt);
      if (outputTokenUsd === 0) return { outputTokens, mostUsd: promptUsd };
      const { maxOutputTokens = SAFE_OUTPUT_TOKENS, contextTokens = Infinity } = model.capabilities;
      const granted = Math.floor(
        Math.min(
          LEAST_OUTPUT_TOKENS + spareUsd / outputTokenUsd,
          Math.max(USUAL_OUTPUT_TOKENS, (this.#sharedUsd * FAIR_SHARE) / calls.length / outputTokenUsd),
          // Half of the room, as the prompt's length is only an estimate.
          Math.max(LEAST_OUTPUT_TOKENS, (contextTokens - prompt.tokens) / 2),
          maxOutputTokens,
          MOST_OUTPUT_TOKENS,
        ),
      );
      return { outputTokens: granted, mostUsd: promptUsd + granted * outputTokenUsd };
    });
  }

  /** Holds the amount in every budget or in none. */
  async reserve(usd: number): Promise<Reservation | undefined> {
    const held: Reservation[] = [];
    const settle = async (spentUsd: number): Promise<void> => {
      this.#ownUsd -= spentUsd;
      this.#sharedUsd -= spentUsd;
      // A store that cannot settle keeps the larger amount held, which is safe, and the paid-for answer is not lost.
      await Promise.allSettled(held.map((reservation) => reservation.settle(spentUsd)));
    };
    const budgets = [...this.#own, ...this.#shared];
    try {
      for (const budget of budgets) {
        const reservation = await budget.reserve(usd);
        if (!reservation) return undefined;
        held.push(reservation);
      }
      return { settle };
    } catch (cause) {
      return failClosed(cause);
    } finally {
      if (held.length < budgets.length) await settle(0);
    }
  }
}

function failClosed(cause: unknown): never {
  if (cause instanceof DaaError) throw cause;
  throw new DaaError('budget-unavailable', `The budget cannot be reached: ${errorMessage(cause)}`, { cause });
}
