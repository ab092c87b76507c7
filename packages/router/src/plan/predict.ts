import type { Network } from '@daa/policy-ppo';
import { argmax } from '@daa/stats/maths';
import { cascadeGains, type CascadePlan } from '../cascade/predict.ts';
import { lookaheadGains, type LookaheadPlan } from '../lookahead/predict.ts';
import { networkInput } from '../ppo/predict.ts';
import { acceptAction, gainsInOrder, type Situation } from './situation.ts';

/** Picks one of `choices` from the forecast alone, and takes its answer. */
export interface PromptRouterPlan {
  kind: 'prompt-router';
  costWeight: number;
  choices: number[];
}

/** Whom to ask, and when to stop. */
export type Plan = LookaheadPlan | CascadePlan | PromptRouterPlan;

function promptRouterGains({ costWeight, choices }: PromptRouterPlan, situation: Situation): number[] {
  if (situation.asked !== 0) return gainsInOrder(situation, [acceptAction(situation)]);
  const gains = gainsInOrder(situation, []);
  for (const member of choices) {
    const { correct, cost } = situation.forecast.models[situation.members[member]!]!;
    gains[member] = correct - costWeight * cost;
  }
  return gains;
}

export function gainsOf(plan: Plan, situation: Situation): number[] {
  if (plan.kind === 'lookahead') return lookaheadGains(plan, situation);
  return plan.kind === 'cascade' ? cascadeGains(plan, situation) : promptRouterGains(plan, situation);
}

/** The action to take, once those that are not allowed have a gain of -Infinity. */
export function chooseAction(plan: Plan, situation: Situation, gains: number[], network?: Network): number {
  if (!network || plan.kind !== 'lookahead' || !plan.followsNetwork) return argmax(gains);
  const { features, mask } = networkInput(situation, gains, plan.costWeight);
  return network.act(features, mask);
}

/** The members that a plan can ask. */
export function membersAsked(plan: Plan): number[] {
  if (plan.kind === 'lookahead')
    return Object.values(plan.probes).flatMap((probes) => probes.map(({ member }) => member));
  return plan.kind === 'cascade' ? [...plan.voters, plan.fallback] : plan.choices;
}

/** The models that some plans can ask, the premium one first. */
export function modelsAsked(team: readonly string[], members: readonly number[], plans: readonly Plan[]): string[] {
  const asked = new Set(plans.flatMap(membersAsked).map((member) => members[member]));
  return team.filter((_, model) => model === 0 || asked.has(model));
}
