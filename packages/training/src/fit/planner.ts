import { bestOf, blindGain, gainsAt, worthFeatures, type Choice, type Plan, type PlanNode } from '@daa/router/fit';
import type { Case } from './evidence.ts';
import { fitRelated, newRegression, addExample, type Regression } from './regression.ts';
import { possibleSets, type Team } from './team.ts';

/** How many questions' worth of evidence a probe needs to pull away from the others of its depth. */
const SHRINKAGE = 5000;
/** A gain is about as noisy as the doubt before it is large, so confident cases weigh more. */
const LEAST_NOISE = 0.3;

/**
 * What asking a seat gained: how much likelier the new leader is to be right than the old one, both judged afterwards,
 * less the cost. The first part is 0 whenever the answer changes nothing, so it has far less noise than labels have.
 */
export function probeGain({ stages, costs }: Case, asked: number, seat: number, costWeight: number): number {
  const { situation, beliefs } = stages[asked | (1 << seat)]!;
  return situation.confidence - (beliefs[stages[asked]!.chosen] ?? 0) - costWeight * costs[seat]!;
}

/** The choice that a case meets at a node, with the seats that the recording lacks masked. */
export function choiceAt(plan: Plan, node: PlanNode, { stages, forecast, attempts }: Case): Choice {
  const { situation } = stages[node.asked]!;
  const gains = gainsAt(plan, node, situation, forecast);
  for (const { seat } of node.probes) if (!attempts[seat]) gains[seat] = -Infinity;
  return { plan, node, situation, forecast, gains };
}

/** Fitted backward induction: each set's probes are valued by what the plan for the larger sets then achieves. */
export function fitPlan(cases: readonly Case[], team: Team, costWeight: number): Plan {
  const plan: Plan = { costWeight, seats: team.seats.map(({ model }) => model), nodes: [] };
  // For each set and case, the gain of following the plan from there.
  const onward = new Map<number, number[]>();
  const totalGain = (index: number, asked: number, seat: number): number =>
    probeGain(cases[index]!, asked, seat, costWeight) + onward.get(asked | (1 << seat))![index]!;

  function regressionOf(asked: number, seat: number): Regression {
    const model = plan.seats[seat]!;
    const regression = newRegression();
    cases.forEach(({ stages, forecast }, index) => {
      if (!stages[asked | (1 << seat)]) return;
      const { situation } = stages[asked]!;
      const known = blindGain(situation, forecast, model, costWeight);
      const features = worthFeatures(situation, forecast, model, costWeight);
      addExample(
        regression,
        features,
        totalGain(index, asked, seat) - known,
        1 / (1 - situation.confidence + LEAST_NOISE),
      );
    });
    return regression;
  }

  function gainFrom(node: PlanNode, index: number): number {
    if (!cases[index]!.stages[node.asked]) return NaN;
    const { gains } = choiceAt(plan, node, cases[index]!);
    const action = bestOf(gains);
    return action === 0 || action === plan.seats.length ? gains[action]! : totalGain(index, node.asked, action);
  }

  for (const sets of possibleSets(team).reverse()) {
    const nodes = sets.map(({ asked }): PlanNode => ({ asked, probes: [] }));
    const probes = nodes
      .flatMap((node) => [...plan.seats.keys()].map((seat) => ({ node, seat })))
      .filter(({ node, seat }) => onward.has(node.asked | (1 << seat)) && !(node.asked & (1 << seat)))
      .map((probe) => ({ ...probe, regression: regressionOf(probe.node.asked, probe.seat) }))
      .filter(({ regression }) => regression.count > 0);
    const worths = fitRelated(
      probes.map(({ regression }) => regression),
      SHRINKAGE,
    );
    probes.forEach(({ node, seat }, index) => node.probes.push({ seat, worth: worths[index]! }));
    for (const node of nodes)
      onward.set(
        node.asked,
        cases.map((_, index) => gainFrom(node, index)),
      );
    plan.nodes.unshift(...nodes);
  }
  return plan;
}
