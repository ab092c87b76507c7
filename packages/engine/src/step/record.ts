import { completionTokens, promptTokens, type DecisionRecord } from '@daa/spec';
import { estimateCost, sumCosts } from '../cost/estimate.ts';
import { describe } from './prompts.ts';
import type { Answered, Step } from './step.ts';

export type Choice = Pick<Answered, 'model' | 'answer'>;

export function recordOf(step: Step, startedAt: number, choice: Choice | undefined): DecisionRecord {
  const { calls } = step.ledger;
  const costUsd = sumCosts(calls.map((call) => call.costUsd));
  const premiumCostUsd = premiumCostOf(step, choice);
  return {
    startedAt,
    latencyMs: step.setup.clock() - startedAt,
    policy: step.policy.name,
    decisions: step.decisions,
    calls,
    masked: Object.fromEntries(step.masked),
    chosen: choice?.model,
    divergence: step.divergence,
    costUsd,
    premiumCostUsd,
    savedUsd: costUsd === undefined || premiumCostUsd === undefined ? undefined : premiumCostUsd - costUsd,
    ...(step.setup.logText && { text: { task: step.trace.task, answer: choice && describe(choice.answer) } }),
  };
}

function premiumCostOf(step: Step, choice: Choice | undefined): number | undefined {
  const { premium } = step.setup;
  const asked = step.ledger.calls.find(({ model, purpose }) => model === premium.name && purpose === 'answer');
  if (asked && !(choice && asked.fault === 'failed')) return asked.costUsd;
  // A step that gave no answer saved nothing.
  if (!choice) return 0;
  const { usage } = choice.answer;
  const prompt = promptTokens(usage) || step.prompt.tokens;
  // Had the premium model served the whole conversation, whatever any model has cached would be in its cache.
  const warm = Math.min(prompt, Math.max(usage.cachedInput, ...step.warmTokens.values()));
  const output = choice.model === premium.name ? completionTokens(usage) : usage.output;
  return estimateCost(premium, { prompt, warm, output });
}
