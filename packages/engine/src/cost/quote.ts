import { DaaError, type Model } from '@daa/spec';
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

function boundUsd(model: Model, prompt: Prompt, unstatedOutputTokens: number): number {
  if (!model.price) return Infinity;
  const { promptUsd, outputTokenUsd } = worstCase(model, model.price, prompt);
  return promptUsd + outputTokenUsd * (outputLimit(model, prompt) ?? unstatedOutputTokens);
}

/** The smallest amount that the call could be held to. */
export function leastUsd(model: Model, prompt: Prompt): number {
  return boundUsd(model, prompt, LEAST_OUTPUT_TOKENS);
}

/** With this much in its budgets, a step can ask all of these models and shorten no answer. */
export function ampleUsd(models: Iterable<Model>, prompt: Prompt): number {
  let usd = 0;
  for (const model of models) if (model.price) usd += boundUsd(model, prompt, MOST_OUTPUT_TOKENS);
  return usd;
}

/** Bounds calls that go out together. What is left after their least amounts is shared out evenly. */
export function quote(
  calls: readonly { model: Model; prompt: Prompt }[],
  { availableUsd, sharedUsd }: { availableUsd: number; sharedUsd: number },
): Quote[] {
  if (availableUsd === Infinity)
    return calls.map(({ model, prompt }) => ({ outputTokens: outputLimit(model, prompt), mostUsd: 0 }));
  const neededUsd = calls.reduce((sum, { model, prompt }) => sum + leastUsd(model, prompt), 0);
  const spareUsd = Math.max(0, availableUsd - neededUsd) / calls.length;
  return calls.map(({ model, prompt }) => {
    const outputTokens = outputLimit(model, prompt);
    if (!model.price || outputTokens) return { outputTokens, mostUsd: leastUsd(model, prompt) };
    const { promptUsd, outputTokenUsd } = worstCase(model, model.price, prompt);
    if (outputTokenUsd === 0) return { outputTokens, mostUsd: promptUsd };
    const { maxOutputTokens = SAFE_OUTPUT_TOKENS, contextTokens = Infinity } = model.capabilities;
    const granted = Math.floor(
      Math.min(
        LEAST_OUTPUT_TOKENS + spareUsd / outputTokenUsd,
        Math.max(USUAL_OUTPUT_TOKENS, (sharedUsd * FAIR_SHARE) / calls.length / outputTokenUsd),
        // Half of the room, as the prompt's length is only an estimate.
        Math.max(LEAST_OUTPUT_TOKENS, (contextTokens - prompt.tokens) / 2),
        maxOutputTokens,
        MOST_OUTPUT_TOKENS,
      ),
    );
    return { outputTokens: granted, mostUsd: promptUsd + granted * outputTokenUsd };
  });
}

export function overBudget(models: readonly Model[], availableUsd: number): DaaError {
  const unpriced = models.find((model) => !model.price);
  const names = models.map((model) => model.name).join(' and ');
  return new DaaError(
    'budget-exceeded',
    unpriced
      ? `${unpriced.name} has no price, so it cannot be asked under a budget. Give it a price.`
      : `The budget has $${availableUsd.toFixed(6)} left, which is less than asking ${names} could cost`,
  );
}
