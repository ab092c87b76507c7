import { chooseAction, type Plan, type PlanNode, type PolicyEstimate } from '@daa/router/fit';
import type { Network } from '@daa/policy-ppo';
import type { Case } from './evidence.ts';
import { mean } from './linear.ts';
import { choiceAt } from './planner.ts';

/** A policy's way through one training question. */
export interface Walk {
  /** In the order asked. */
  seats: number[];
  correct: boolean;
  /** The probability that the accepted answer is right. */
  belief: number;
  /** Relative to the premium model's mean cost. */
  cost: number;
}

export function nodeOf(plan: Plan, asked: number): PlanNode {
  return plan.nodes.find((node) => node.asked === asked)!;
}

export function walkCases(cases: readonly Case[], plan: Plan, network?: Network): Walk[] {
  return cases.map((entry) => {
    const seats: number[] = [];
    let asked = 0;
    let action: number;
    while ((action = chooseAction(choiceAt(plan, nodeOf(plan, asked), entry), network)) < plan.seats.length) {
      seats.push(action);
      if (action === 0) break;
      asked |= 1 << action;
    }
    const { situation, chosen } = entry.stages[asked]!;
    return {
      seats,
      correct: entry.attempts[action === 0 ? 0 : chosen]!.correct,
      belief: situation.confidence + (action === 0 ? situation.uplift : 0),
      cost: seats.reduce((sum, seat) => sum + entry.costs[seat]!, 0),
    };
  });
}

/** A probe taken less often than this is more likely an error of the fit than a finding. */
const MIN_USES = 3;

/** Keeps only the probes that the walks took, so that a policy pins no model it has no use for. */
export function prune(plan: Plan, walks: readonly Walk[]): Plan {
  const uses = new Map(plan.nodes.map(({ asked }) => [asked, plan.seats.map(() => 0)]));
  for (const { seats } of walks) {
    let asked = 0;
    for (const seat of seats) {
      uses.get(asked)![seat]!++;
      asked |= 1 << seat;
    }
  }
  const reached = new Set([0]);
  const nodes: PlanNode[] = [];
  // Smaller sets come first.
  for (const { asked, probes } of plan.nodes) {
    if (!reached.has(asked)) continue;
    const kept = probes.filter(({ seat }) => uses.get(asked)![seat]! >= MIN_USES);
    for (const { seat } of kept) reached.add(asked | (1 << seat));
    nodes.push({ asked, probes: kept });
  }
  return { ...plan, nodes };
}

export function estimateOf(
  cases: readonly Case[],
  walks: readonly Walk[],
  plan: Plan,
  team: readonly string[],
): PolicyEstimate {
  const premium = cases.map(({ attempts }) => attempts[0]!);
  const premiumCostUsd = mean(premium.map(({ costUsd }) => costUsd));
  const share = (holds: (walk: Walk, index: number) => boolean): number =>
    mean(walks.map((walk, index) => Number(holds(walk, index))));
  return {
    questions: cases.length,
    accuracy: share(({ correct }) => correct),
    costUsd: premiumCostUsd * mean(walks.map(({ cost }) => cost)),
    premium: {
      accuracy: share((_, index) => premium[index]!.correct),
      costUsd: premiumCostUsd,
    },
    lost: share(({ correct }, index) => !correct && premium[index]!.correct),
    won: share(({ correct }, index) => correct && !premium[index]!.correct),
    calls: team.map((model, place) => ({
      model,
      perQuestion: mean(walks.map(({ seats }) => seats.filter((seat) => plan.seats[seat] === place).length)),
    })),
  };
}
