import { usageOf, type Answer, type CallRecord, type Delta, type Model, type StepOptions } from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import { noteWarmth } from '../cost/warmth.ts';
import { expectedCostUsd } from '../decision/caching.ts';
import { obstacleTo } from '../decision/mask.ts';
import type { StepFacts } from '../decision/step-facts.ts';
import type { Call, Caller, CallResult } from './caller.ts';
import { isOutage } from './health.ts';
import type { Services } from './services.ts';

/** A late cheap model is given longer where the premium call that would replace it is dear: a minute for each dollar. */
const PATIENCE_MS_PER_USD = 60_000;

interface Step {
  setup: Services;
  options: StepOptions;
  facts: StepFacts;
  caller: Caller;
}

export interface Order {
  purpose: CallRecord['purpose'];
  prompt: Prompt;
  /** Which of the model's answers to the step's own prompt is wanted. By default, the next. */
  sample?: number;
  onDelta?: (model: string, delta: Delta) => void;
}

/** Whether no other model would be asked in this one's place, so that it is neither hurried nor left out. */
export function isLastResort({ setup, options, facts }: Step, model: Model): boolean {
  return model === facts.rules.premium || model.name === options.model || setup.fallbacks.includes(model);
}

export async function callTogether(step: Step, models: readonly Model[], order: Order): Promise<CallResult[]> {
  const { purpose, prompt, onDelta } = order;
  const isOwnPrompt = prompt === step.facts.prompt;
  const calls = models.map((model, index): Call => {
    const sample = isOwnPrompt ? (order.sample ?? step.facts.sampleAt(models, index)) : 0;
    const listener = onDelta && ((delta: Delta) => onDelta(model.name, delta));
    return { model, prompt, purpose, sample, onDelta: listener, ...supervisionOf(step, model, order) };
  });
  const results = await step.caller.call(calls);
  if (isOwnPrompt) results.forEach(({ answer }, index) => answer && learnCosts(step, models[index]!, answer));
  return results;
}

/** Tries the premium model and then each fall-back, passing over those that are known to be down. */
export async function callWithFallbacks(step: Step, order: Order): Promise<CallResult[]> {
  const { setup, facts } = step;
  const able = [
    facts.rules.premium,
    ...setup.fallbacks.filter((model) => !obstacleTo(facts, model, order.prompt, true)),
  ];
  const healthy = able.filter((model) => !setup.health.get(model)!.obstacle);
  let results: CallResult[] = [];
  for (const model of healthy.length > 0 ? healthy : able) {
    results = await callTogether(step, [model], order);
    const { error } = results[0]!;
    if (!error || !isOutage(error) || facts.conditions.stream === 'begun') break;
  }
  return results;
}

function supervisionOf(step: Step, model: Model, { purpose, prompt }: Order): Pick<Call, 'generate' | 'timeoutMs'> {
  const { setup, facts } = step;
  const health = setup.health.get(model);
  if (isLastResort(step, model))
    return health && !health.obstacle ? { generate: (request, options) => health.generate(request, options) } : {};
  const timeoutMs = setup.economyTimeoutMs;
  // Without its verifier's word an answer would go out unchecked, so that is waited for.
  if (!health || purpose === 'verify') return { timeoutMs };
  const { premium } = facts.rules;
  const premiumUsd = obstacleTo(facts, premium) ? Infinity : (expectedCostUsd(facts, premium) ?? 0);
  const patience = {
    extraMs: premiumUsd * PATIENCE_MS_PER_USD,
    timeoutMs,
    usage: () => usageOf({ input: prompt.tokens, output: Math.round(setup.outputLengths.expected(model)) }),
  };
  return { generate: (request, options) => health.generateInTime(request, patience, options) };
}

function learnCosts({ setup, facts }: Step, model: Model, { usage }: Answer): void {
  if (facts.rules.economy.length === 0) return;
  setup.outputLengths.add(model, usage);
  noteWarmth(setup.warmth, model, facts.prompt, usage);
}
