import { bestOf, gainsAt, stoppingGain, worthFeatures, type Plan, type PlanNode } from '@daa/engine/learning';
import { possibleSets, type Case, type Stage } from './evidence.ts';
import { leastSquares } from './linear.ts';
import type { Team } from './team.ts';

const PENALTY = Number(process.env.PP ?? 0.02);
/** A gain is about as noisy as the doubt before it is large, so confident cases weigh more. */
const LEAST_NOISE = Number(process.env.LN ?? 0.05);

/**
 * How much likelier the answer chosen after a call is to be right than the one chosen before, both judged after it.
 * It is 0 whenever the call changes nothing, so it has far less noise than a difference of labels.
 */
function improvement(before: Stage, after: Stage): number {
  return after.situation.confidence - (after.beliefs[before.chosen] ?? 0);
}

/** The plan's gains for a case, with the seats that the recording lacks masked. */
export function recordedGains(plan: Plan, node: PlanNode, { stages, forecast, attempts }: Case): number[] {
  const gains = gainsAt(plan, node, stages[node.asked]!.situation, forecast);
  for (const { seat } of node.probes) if (!attempts[seat]) gains[seat] = -Infinity;
  return gains;
}

/** Fitted backward induction: each set's probes are valued by what the plan for the larger sets then achieves. */
export function fitPlan(cases: readonly Case[], team: Team, costWeight: number): Plan {
  const plan: Plan = { costWeight, seats: team.seats.map(({ model }) => model), nodes: [] };
  // For each set and case, the gain of following the plan from there.
  const onward = new Map<number, number[]>();
  const gainOf = ({ stages, costs }: Case, index: number, asked: number, seat: number): number => {
    const next = asked | (1 << seat);
    return improvement(stages[asked]!, stages[next]!) + onward.get(next)![index]! - costWeight * costs[seat]!;
  };
  for (const asked of possibleSets(team).reverse()) {
    const node: PlanNode = { asked, probes: [] };
    plan.seats.forEach((model, seat) => {
      if (!onward.has(asked | (1 << seat))) return;
      const regression = leastSquares(PENALTY);
      cases.forEach((entry, index) => {
        if (!entry.stages[asked | (1 << seat)]) return;
        const { situation } = entry.stages[asked]!;
        const expected = stoppingGain(situation, costWeight) - costWeight * entry.forecast.models[model]!.cost;
        const features = worthFeatures(situation, entry.forecast, model, costWeight);
        regression.add(
          features,
          gainOf(entry, index, asked, seat) - expected,
          1 / (1 - situation.confidence + LEAST_NOISE),
        );
      });
      const worth = regression.solve();
      if (worth.length > 0) node.probes.push({ seat, worth });
    });
    plan.nodes.unshift(node);
    onward.set(
      asked,
      cases.map((entry, index) => {
        if (!entry.stages[asked]) return NaN;
        const gains = recordedGains(plan, node, entry);
        const action = bestOf(gains);
        return action === 0 || action === plan.seats.length || process.env.MAXQ
          ? gains[action]!
          : gainOf(entry, index, asked, action);
      }),
    );
  }
  return plan;
}
