import type { Decision, Model } from '@daa/spec';
import { estimateCost } from '../cost/estimate.ts';
import { outputLimit } from '../cost/quote.ts';
import { mayBeCached } from '../cost/warmth.ts';
import { obstacleTo } from './mask.ts';
import type { StepFacts } from './step-facts.ts';

/**
 * Where its length is not given, a run is taken to go on for as long again as it has, and for at least this. Warming
 * the premium model for a request that has no sequel would waste far more than warming a cheap one.
 */
const LEAST_STEPS_AHEAD = { economy: 16, premium: 1 };

/** What a call is expected to cost. Warming a cache serves the rest of the run, so that part is spread over it. */
export function expectedCostUsd({ prompt, run, conditions, rules }: StepFacts, model: Model): number | undefined {
  if (!model.price) return undefined;
  const output = Math.min(conditions.expectedOutputTokens(model), outputLimit(model, prompt) ?? Infinity);
  const costWith = (warm: number): number => estimateCost(model, { prompt: prompt.tokens, warm, output })!;
  const nowUsd = costWith(conditions.warmTokens(model));
  if (!mayBeCached(model, prompt)) return nowUsd;
  const leastAhead = LEAST_STEPS_AHEAD[model === rules.premium ? 'premium' : 'economy'];
  const stepsAhead = run.plannedSteps ? Math.max(1, run.plannedSteps - run.step) : Math.max(leastAhead, run.step);
  const warmUsd = costWith(prompt.tokens);
  return warmUsd + (nowUsd - warmUsd) / stepsAhead;
}

/** The reason to pass over a policy's cheap calls for a premium model that is warm, which a policy never trains on. */
export function cacheObjection(facts: StepFacts, { action, expectedCalls = {} }: Decision): string | undefined {
  const { premium, pool } = facts.rules;
  if (action.strategy !== 'single' && action.strategy !== 'team') return undefined;
  if (!facts.conditions.warmTokens(premium) || facts.samplesOf(premium) > 0 || obstacleTo(facts, premium))
    return undefined;
  const premiumUsd = expectedCostUsd(facts, premium) ?? Infinity;
  const costOf = (name: string): number => {
    const model = pool.get(name);
    return model && !facts.prepaid.has(model) ? (expectedCostUsd(facts, model) ?? 0) : 0;
  };
  if (facts.modelsOf(action).reduce((sum, name) => sum + costOf(name), 0) > premiumUsd) return 'probing-costs-more';
  const wholeStepUsd = Object.entries(expectedCalls).reduce((sum, [name, calls]) => sum + calls * costOf(name), 0);
  return wholeStepUsd > premiumUsd ? 'premium-is-cheaper' : undefined;
}
