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
  const { premium, baseline } = step.setup;
  const answers = step.ledger.calls.filter(({ purpose }) => purpose === 'answer');
  const asked = answers.find(({ model }) => model === premium.name);
  // A step that gave no answer saved nothing.
  if (!choice) return asked ? asked.costUsd : 0;

  const warm = step.warmTokens.get(baseline) ?? 0;
  const hasAnswered = asked !== undefined && asked.fault !== 'failed';
  // Where earlier steps went to other models, the premium model's cache went cold, and that is arbitration's cost.
  if (hasAnswered && warm <= Math.max(asked.usage.cachedInput, step.warmTokens.get(premium) ?? 0)) return asked.costUsd;

  const { usage } = hasAnswered ? asked : choice.answer;
  // A hybrid or retry call's own count includes the drafts.
  const counted = hasAnswered ? asked : answers.find(({ fault }) => fault !== 'failed');
  const prompt = promptTokens(counted?.usage ?? usage) || step.prompt.tokens;
  const output = hasAnswered || choice.model === premium.name ? completionTokens(usage) : usage.output;
  return estimateCost(premium, { prompt, warm: Math.min(prompt, Math.max(warm, usage.cachedInput)), output });
}
