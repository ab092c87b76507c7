import {
  bestOf,
  escalatingAt,
  gainsAt,
  stoppingGain,
  upliftFeatures,
  worthFeatures,
  type Plan,
  type PlanNode,
} from '@daa/engine/learning';
import { possibleSets, type Case, type Stage } from './evidence.ts';
import { addOuter, addScaled, rounded, solverFor } from './linear.ts';
import type { Team } from './team.ts';

const PREMIUM = 1;
const PENALTY = Number(process.env.PP ?? 0.02);
/** A gain is about as noisy as the doubt before it is large, so confident cases weigh more. */
const LEAST_NOISE = Number(process.env.LN ?? 0.05);

/** Weighted ridge regression over the cases that have both stages. */
function regress(
  cases: readonly Case[],
  [from, to]: [number, number],
  example: (index: number, before: Stage, after: Stage) => { features: number[]; target: number },
): number[] | undefined {
  let sums: { gram: Float64Array; moment: Float64Array } | undefined;
  cases.forEach(({ stages }, index) => {
    const [before, after] = [stages[from], stages[to]];
    if (!before || !after) return;
    const { features, target } = example(index, before, after);
    const weight = 1 / (1 - before.confidence + LEAST_NOISE);
    sums ??= { gram: new Float64Array(features.length ** 2), moment: new Float64Array(features.length) };
    addOuter(sums.gram, features, weight);
    addScaled(sums.moment, features, weight * target);
  });
  return sums && rounded(solverFor(sums.gram, () => PENALTY)(sums.moment));
}

/**
 * How much likelier the answer chosen after a call is to be right than the one chosen before, both judged after it.
 * It is 0 whenever the call changes nothing, so it has far less noise than a difference of labels.
 */
function improvement(before: Stage, after: Stage): number {
  return (after.beliefs[after.chosen] ?? 0) - (after.beliefs[before.chosen] ?? 0);
}

/** For each set of cheap seats, largest first, what the premium model adds. It does not depend on the cost weight. */
export function fitUplifts(cases: readonly Case[], team: Team): Map<number, number[]> {
  const uplifts = new Map<number, number[]>();
  for (const asked of possibleSets(team).reverse()) {
    if (asked & PREMIUM) continue;
    const uplift = regress(cases, [asked, asked | PREMIUM], (index, before, after) => ({
      features: upliftFeatures(before, cases[index]!.forecast),
      target: improvement(before, after),
    }));
    if (uplift) uplifts.set(asked, uplift);
  }
  return uplifts;
}

/** The plan's gains for a case, with the seats that the recording lacks masked. */
export function recordedGains(plan: Plan, node: PlanNode, { stages, forecast, attempts }: Case): number[] {
  const gains = gainsAt(plan, node, stages[node.asked]!, forecast);
  for (const { seat } of node.probes) if (!attempts[seat]) gains[seat] = -Infinity;
  return gains;
}

/** Fitted backward induction: each set's probes are valued by what the plan for the larger sets then achieves. */
export function fitPlan(cases: readonly Case[], team: Team, uplifts: Map<number, number[]>, costWeight: number): Plan {
  const plan: Plan = { costWeight, seats: team.seats.map(({ model }) => model), nodes: [] };
  // For each set and case, what following the plan adds to the confidence there, net of cost.
  const onward = new Map<number, number[]>();
  for (const [asked, uplift] of uplifts) {
    const node: PlanNode = { asked, uplift, probes: [] };
    const escalating = cases.map(
      ({ stages, forecast }) => stages[asked] && escalatingAt(uplift, stages[asked], forecast, costWeight),
    );
    plan.seats.forEach((model, seat) => {
      const next = asked | (1 << seat);
      const later = onward.get(next);
      const worth =
        later &&
        regress(cases, [asked, next], (index, before, after) => ({
          features: worthFeatures(before, cases[index]!.forecast, model, escalating[index]!),
          target: improvement(before, after) + later[index]! - stoppingGain(before, escalating[index]!),
        }));
      if (worth) node.probes.push({ seat, worth });
    });
    plan.nodes.unshift(node);
    onward.set(
      asked,
      cases.map((entry, index) => {
        const before = entry.stages[asked];
        if (!before) return NaN;
        const gains = recordedGains(plan, node, entry);
        const action = bestOf(gains);
        if (action === 0 || action === plan.seats.length || process.env.MAXQ) return gains[action]!;
        const next = asked | (1 << action);
        const price = costWeight * entry.forecast.models[plan.seats[action]!]!.cost;
        return improvement(before, entry.stages[next]!) + onward.get(next)![index]! - price;
      }),
    );
  }
  return plan;
}
