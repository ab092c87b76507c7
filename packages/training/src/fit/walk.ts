import { bestOf, type Plan, type PlanNode, type PolicyEstimate } from '@daa/engine/learning';
import type { Case } from './evidence.ts';
import { mean } from './linear.ts';
import { recordedGains } from './planner.ts';

/** Picks an action: a seat to ask, or one past the last seat to accept. */
export type Chooser = (node: PlanNode, entry: Case) => number;

/** A policy's way through one training question. */
export interface Walk {
  /** In the order asked. */
  seats: number[];
  correct: boolean;
  /** The probability that the accepted answer is right. */
  belief: number;
  costUsd: number;
}

export function plannedChooser(plan: Plan): Chooser {
  return (node, entry) => bestOf(recordedGains(plan, node, entry));
}

export function walkCases(cases: readonly Case[], plan: Plan, choose: Chooser): Walk[] {
  const nodes = new Map(plan.nodes.map((node) => [node.asked, node]));
  return cases.map((entry) => {
    const seats: number[] = [];
    let asked = 0;
    for (let node = nodes.get(asked); node; node = nodes.get(asked)) {
      const action = choose(node, entry);
      if (action === plan.seats.length) break;
      seats.push(action);
      if (action === 0) break;
      asked |= 1 << action;
    }
    const stage = entry.stages[asked]!;
    const escalated = seats.includes(0);
    return {
      seats,
      correct: entry.attempts[escalated ? 0 : stage.chosen]!.correct,
      belief: stage.situation.confidence + (escalated ? stage.situation.uplift : 0),
      costUsd: seats.reduce((sum, seat) => sum + entry.attempts[seat]!.costUsd, 0),
    };
  });
}

/** Keeps only the probes that some walk took, so that a policy pins no model it has no use for. */
export function prune(plan: Plan, walks: readonly Walk[]): Plan {
  const taken = new Map<number, Set<number>>([[0, new Set()]]);
  for (const { seats } of walks) {
    let asked = 0;
    for (const seat of seats) {
      taken.get(asked)!.add(seat);
      asked |= 1 << seat;
      if (!taken.has(asked)) taken.set(asked, new Set());
    }
  }
  const nodes = plan.nodes.filter(({ asked }) => taken.has(asked));
  return {
    ...plan,
    nodes: nodes.map((node) => ({
      ...node,
      probes: node.probes.filter(({ seat }) => taken.get(node.asked)!.has(seat)),
    })),
  };
}

export function estimateOf(
  cases: readonly Case[],
  walks: readonly Walk[],
  plan: Plan,
  team: readonly string[],
): PolicyEstimate {
  const premium = cases.map(({ attempts }) => attempts[0]!);
  const share = (holds: (walk: Walk, index: number) => boolean): number =>
    mean(walks.map((walk, index) => Number(holds(walk, index))));
  return {
    questions: cases.length,
    accuracy: share(({ correct }) => correct),
    costUsd: mean(walks.map(({ costUsd }) => costUsd)),
    premium: {
      accuracy: share((_, index) => premium[index]!.correct),
      costUsd: mean(premium.map(({ costUsd }) => costUsd)),
    },
    lost: share(({ correct }, index) => !correct && premium[index]!.correct),
    won: share(({ correct }, index) => correct && !premium[index]!.correct),
    calls: team.map((model, place) => ({
      model,
      perQuestion: mean(walks.map(({ seats }) => seats.filter((seat) => plan.seats[seat] === place).length)),
    })),
  };
}
