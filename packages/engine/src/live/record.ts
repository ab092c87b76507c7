import { completionTokens, promptTokens, type Answer, type DecisionRecord } from '@daa/spec';
import { estimateCost, sumCosts } from '../cost/estimate.ts';
import { describe } from '../decision/prompts.ts';
import type { LiveStep } from './live-step.ts';

export interface Served {
  model: string;
  answer: Answer;
  bestEffort?: boolean;
  /** The run's doubt afterwards. */
  doubt: number;
}

export function recordOf(step: LiveStep, startedAt: number, served: Served | undefined): DecisionRecord {
  const { calls } = step.caller;
  const costUsd = sumCosts(calls.map((call) => call.costUsd));
  const premiumCostUsd = premiumCostOf(step, served);
  return {
    startedAt,
    latencyMs: step.setup.clock() - startedAt,
    policy: step.facts.policy.name,
    decisions: step.facts.decisions,
    calls,
    masked: Object.fromEntries(step.masked),
    chosen: served?.model,
    divergence: step.facts.divergence,
    costUsd,
    premiumCostUsd,
    savedUsd: costUsd === undefined || premiumCostUsd === undefined ? undefined : premiumCostUsd - costUsd,
    ...(served && { doubt: served.doubt }),
    ...(served?.bestEffort && { bestEffort: true }),
    ...(step.setup.logText && {
      text: { task: step.facts.prompt.trace.task, answer: served && describe(served.answer) },
    }),
  };
}

function premiumCostOf(step: LiveStep, served: Served | undefined): number | undefined {
  const { premium, baseline } = step.setup;
  const answers = step.caller.calls.filter(({ purpose }) => purpose === 'answer');
  const asked = answers.find(({ model }) => model === premium.name);
  // A step that gave no answer saved nothing.
  if (!served) return asked ? asked.costUsd : 0;

  const warm = step.warmTokens(baseline);
  const hasAnswered = asked !== undefined && asked.fault !== 'failed';
  // Where earlier steps went to other models, the premium model's cache went cold, and that is arbitration's cost.
  if (hasAnswered && warm <= Math.max(asked.usage.cachedInput, step.warmTokens(premium))) return asked.costUsd;

  const { usage } = hasAnswered ? asked : served.answer;
  // A hybrid or retry call's own count includes the drafts.
  const counted = hasAnswered ? asked : answers.find(({ fault }) => fault !== 'failed');
  const prompt = promptTokens(counted?.usage ?? usage) || step.facts.prompt.tokens;
  const output = hasAnswered || served.model === premium.name ? completionTokens(usage) : usage.output;
  return estimateCost(premium, { prompt, warm: Math.min(prompt, Math.max(warm, usage.cachedInput)), output });
}
