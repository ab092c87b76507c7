import type { Network } from '@daa/policy-ppo';
import { mean } from '@daa/stats';
import { winWeight } from '../lookahead/predict.ts';
import { chooseAction, gainsOf, type Plan } from '../plan/predict.ts';
import { acceptAction, ESCALATE, type Situation } from '../plan/situation.ts';
import type { Attempt } from './dataset.ts';

export interface Stage extends Situation {
  /** By member, the probability that its answer is right: 0 where it has no vote. */
  beliefs: number[];
}

/** A training question, as judged by predictors that were fitted without it. */
export interface TrainingCase {
  /** Cases of one group, such as a conversation, count as one piece of evidence. */
  group: unknown;
  fold: number;
  /** By member. */
  attempts: (Attempt | undefined)[];
  /** By member, with its check, relative to the premium model's mean cost. */
  costs: number[];
  /** What the judge adds to each cheap answer after the first, in the same unit. */
  judgeCost: number;
  /** By the set of cheap members asked, one bit each. Undefined where the recording lacks an answer of the set. */
  stages: (Stage | undefined)[];
}

export function costOfAsking({ costs, judgeCost }: TrainingCase, asked: number, member: number): number {
  return costs[member]! + (asked !== 0 && member !== ESCALATE ? judgeCost : 0);
}

/** A plan's gains, with the members that the recording lacks masked. */
export function openGains(plan: Plan, { stages }: TrainingCase, asked: number): number[] {
  const gains = gainsOf(plan, stages[asked]!);
  for (let member = 1; member < gains.length - 1; member++)
    if (!stages[asked | (1 << member)]) gains[member] = -Infinity;
  return gains;
}

/**
 * The objective that the search for a plan climbs: the actions that a plan takes from a stage on, perhaps with the
 * first one forced, and the recorded grade less the recorded cost. It knows no guards, so no figure is taken from it.
 */
export function follow(
  entry: TrainingCase,
  plan: Plan,
  { asked = 0, action, network }: { asked?: number; action?: number; network?: Network } = {},
): { actions: number[]; reward: number } {
  const actions: number[] = [];
  for (let cost = 0; ; action = undefined) {
    const stage = entry.stages[asked]!;
    action ??= chooseAction(plan, stage, openGains(plan, entry, asked), network);
    actions.push(action);
    if (action === acceptAction(stage)) {
      const lead = Number(entry.attempts[stage.tally.leader]?.correct ?? false) - Number(entry.attempts[0]!.correct);
      return { actions, reward: (lead > 0 ? winWeight(plan.costWeight) : lead) - plan.costWeight * cost };
    }
    cost += costOfAsking(entry, asked, action);
    if (action === ESCALATE) return { actions, reward: -plan.costWeight * cost };
    asked |= 1 << action;
  }
}

/** By how many standard errors the first rewards lead the second. */
export function leadOf(cases: readonly TrainingCase[], first: readonly number[], second: readonly number[]): number {
  const totals = new Map<unknown, number>();
  cases.forEach(({ group }, index) => totals.set(group, (totals.get(group) ?? 0) + first[index]! - second[index]!));
  const leads = [...totals.values()];
  const lead = mean(leads);
  // The extra 1 is one upset that the sample may have missed.
  const squares = leads.reduce((sum, value) => sum + (value - lead) ** 2, 1);
  return (lead * leads.length) / Math.sqrt(squares);
}
