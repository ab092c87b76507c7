import { nativePartsOf, DaaError, InputError, ModelError, type Action, type Model } from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import { leastUsd, outputLimit, overBudget } from '../cost/quote.ts';
import { isRejected, votersOf, type StepCandidate } from './examine.ts';
import type { StepFacts } from './step-facts.ts';

/** The room that an answer needs when the request sets no output limit. */
const UNSTATED_OUTPUT_TOKENS = 256;
/** The length of a prompt is an estimate. Where no other model would do, the vendor decides the near cases. */
const LAST_RESORT_SLACK = 2;
const BUDGET_OBSTACLES = ['unaffordable', 'unpriced'];

/** Why a model cannot be asked now, if it cannot. */
export function obstacleTo(
  facts: StepFacts,
  model: Model,
  prompt = facts.prompt,
  isLastResort = model === facts.rules.premium,
): string | undefined {
  const isOwnPrompt = prompt === facts.prompt;
  if (isOwnPrompt && facts.prepaid.has(model)) return undefined;
  const failure = facts.failures.get(model);
  if (failure?.code === 'budget-exceeded') return 'unaffordable';
  if (failure)
    return failure instanceof ModelError && failure.fault === 'context-overflow' ? 'context-window' : 'failed';
  const sample = isOwnPrompt ? facts.samplesOf(model) : 0;
  // Only another model's word could stand in for the premium model's.
  if (sample > 0 && facts.failures.has(facts.rules.premium)) return 'answered';
  const obstacle = facts.conditions.obstacleTo(model, prompt, sample) ?? inability(model, prompt, sample, isLastResort);
  if (obstacle || canAfford(facts, [model], prompt)) return obstacle;
  return model.price ? 'unaffordable' : 'unpriced';
}

function inability(model: Model, prompt: Prompt, sample: number, isLastResort: boolean): string | undefined {
  const { tools, images, structuredOutput, contextTokens } = model.capabilities;
  const { request } = prompt;
  if (!tools && request.tools?.length) return 'no-tools';
  if (!images && prompt.hasImages) return 'no-images';
  if (!structuredOutput && request.responseFormat) return 'no-structured-output';
  if (contextTokens !== undefined) {
    const needed = prompt.tokens + (outputLimit(model, prompt) ?? UNSTATED_OUTPUT_TOKENS);
    if (needed > contextTokens * (isLastResort ? LAST_RESORT_SLACK : 1)) return 'context-window';
  }
  if (request.source?.actsAtVendor && !isLastResort) return 'acts-at-vendor';
  if (model.declines) return model.declines(request, sample);
  // A user's own model knows nothing of what only a vendor's API carries.
  const required = request.source?.requires?.[0];
  if (required) return `it does not take "${required}"`;
  return nativePartsOf(request.messages).some(({ isOptional }) => !isOptional) ? 'it does not read files' : undefined;
}

function canAfford({ conditions }: StepFacts, models: readonly Model[], prompt: Prompt): boolean {
  const { availableUsd } = conditions;
  return availableUsd === Infinity || models.reduce((sum, model) => sum + leastUsd(model, prompt), 0) <= availableUsd;
}

/** Whether the request itself is beyond the model, as opposed to an outage or a lack of money. */
export function isBeyond(facts: StepFacts, model: Model): boolean {
  const obstacle = obstacleTo(facts, model);
  return obstacle !== undefined && obstacle !== 'failed' && !BUDGET_OBSTACLES.includes(obstacle);
}

/** The error to give for a model that could not answer. */
export function errorOf(facts: StepFacts, model: Model, obstacle = obstacleTo(facts, model)): DaaError {
  const failure = facts.failures.get(model);
  if (failure) return failure;
  if (obstacle === undefined || BUDGET_OBSTACLES.includes(obstacle))
    return overBudget([model], facts.conditions.availableUsd);
  return new InputError(`${model.name} cannot take this request: ${obstacle}`);
}

/** The economy models that have not been asked, and can be. */
export function unaskedEconomy(facts: StepFacts): Model[] {
  return facts.rules.economy.filter((model) => facts.samplesOf(model) === 0 && !obstacleTo(facts, model));
}

/** The action mask. */
export function allows(facts: StepFacts, action: Action): boolean {
  const { premium, verifier } = facts.rules;
  switch (action.strategy) {
    case 'single':
      // Were the premium model masked, a policy would take a doubtful answer as its best choice, and call it confident.
      return (action.model === premium.name && facts.samplesOf(premium) === 0) || canAsk(facts, [action.model]);
    case 'team':
      return action.models.length > 0 && canAsk(facts, action.models);
    case 'hybrid':
      return !obstacleTo(facts, premium) && facts.drafts.length + unaskedEconomy(facts).length > 0;
    case 'verify': {
      const candidate = facts.candidates[action.candidate];
      if (!candidate?.answer || candidate.fault) return false;
      // A policy that pins a verifier has learned what that one's pass means, so no model stands in for it.
      const needsOwn = facts.policy.pins?.guards?.verifier !== undefined;
      if (needsOwn)
        return !candidate.isChecked && verifier !== undefined && verifier.applies?.(candidate.answer) !== false;
      return verifier !== undefined || !obstacleTo(facts, premium);
    }
    case 'accept':
      return canAccept(facts, facts.candidates[action.candidate]);
  }
}

function canAsk(facts: StepFacts, names: readonly string[]): boolean {
  const unpaid: Model[] = [];
  for (const name of names) {
    const model = facts.rules.pool.get(name);
    if (!model || obstacleTo(facts, model)) return false;
    if (!facts.prepaid.has(model)) unpaid.push(model);
  }
  return unpaid.length < 2 || canAfford(facts, unpaid, facts.prompt);
}

function canAccept({ rules, candidates, failures }: StepFacts, candidate: StepCandidate | undefined): boolean {
  if (!candidate?.answer || isRejected(candidate)) return false;
  if (candidate.model === rules.premium.name) return true;
  if (candidate.fault || candidates.some((other) => other.group === candidate.group && isRejected(other))) return false;
  if (!failures.has(rules.premium)) return true;
  // The premium model was wanted and is down. That is no reason to believe one cheap model, or a disputed answer.
  const voters = votersOf(candidates);
  return (
    voters.every(({ group }) => group === candidate.group) && voters.some(({ model }) => model !== candidate.model)
  );
}

/** With `parallel`, a policy's other economy models are asked along with its first. Its decisions stay the same. */
export function modelsAhead(facts: StepFacts, asked: readonly Model[]): Model[] {
  const { parallel, premium } = facts.rules;
  if (!parallel || facts.moves.length > 1 || asked.includes(premium)) return [];
  const pinned = facts.policy.pins?.models;
  const others = unaskedEconomy(facts).filter(
    (model) => (pinned?.includes(model.name) ?? true) && !asked.includes(model),
  );
  return canAfford(facts, [...asked, ...others], facts.prompt) ? others : [];
}
