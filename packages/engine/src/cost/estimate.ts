import { completionTokens, costOf, usageOf, type Model, type Price, type Usage } from '@daa/spec';
import type { Prompt } from './prompt.ts';

export const FIRST_GUESS_TOKENS = 300;
const SMOOTHING = 0.1;
/** A model that was priced out by one long answer gets another chance after this long. */
const FORGET_MS = 10 * 60_000;

/** A moving mean of how much each model writes, its reasoning included. */
export class OutputLengths {
  readonly #means = new Map<Model, { tokens: number; at: number }>();
  readonly #clock: () => number;

  constructor(clock: () => number) {
    this.#clock = clock;
  }

  expected(model: Model): number {
    const mean = this.#means.get(model);
    return mean && this.#clock() - mean.at < FORGET_MS ? mean.tokens : FIRST_GUESS_TOKENS;
  }

  add(model: Model, usage: Usage): void {
    const before = this.expected(model);
    this.#means.set(model, { tokens: before + SMOOTHING * (completionTokens(usage) - before), at: this.#clock() });
  }
}

export function estimateCost(
  { price }: Model,
  { prompt, warm, output }: { prompt: number; warm: number; output: number },
): number | undefined {
  // Where a cache is being read, what is new gets written to it.
  const fresh = { [warm > 0 ? 'cacheWrite' : 'input']: Math.max(0, prompt - warm) };
  return price && costOf(price, usageOf({ ...fresh, cachedInput: warm, output }));
}

export interface WorstCase {
  promptUsd: number;
  outputTokenUsd: number;
}

/** The most that a prompt and each output token can cost, whichever tier and cache rate apply. */
export function worstCase(model: Model, price: Price, prompt: Prompt): WorstCase {
  const { rateFactor, choices, promptTokens, feesUsd } = prompt.extras;
  const tokens = Math.min(prompt.mostTokens + promptTokens, model.capabilities.contextTokens ?? Infinity);
  const reachable = [price, ...(price.tiers ?? []).filter((tier) => tokens > tier.aboveTokens)];
  const promptRates = reachable.flatMap((rates) => [
    rates.input,
    rates.cachedInput ?? 0,
    rates.cacheWrite ?? 0,
    prompt.longCache ? (rates.longCacheWrite ?? 0) : 0,
  ]);
  return {
    promptUsd: (rateFactor * tokens * Math.max(...promptRates)) / 1e6 + feesUsd,
    outputTokenUsd: (rateFactor * choices * Math.max(...reachable.map((rates) => rates.output))) / 1e6,
  };
}

/** A sum that is unknown when any part of it is. */
export function sumCosts(costs: readonly (number | undefined)[]): number | undefined {
  return costs.reduce((sum, cost) => (sum === undefined || cost === undefined ? undefined : sum + cost), 0);
}
