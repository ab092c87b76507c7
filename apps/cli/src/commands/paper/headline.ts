import { divergenceRule, evaluatePolicy, type SimOptions, type SimPolicy, type Summary } from '@daa/sim';
import { HEADLINE } from './claims.ts';
import type { Study } from './study.ts';

/** At the paper's own cost weights, of at most 1, even the optimum spends more than the headline's cost. */
export const HEADLINE_COST_WEIGHTS = [2, 2.5, 3];
const RULE_THRESHOLDS = [0.2, 0.25, 0.3, 0.35];

const OPTIONS: SimOptions = { preset: 'tables', state: 'deployable' };

/** Two policies that never see the true error, in the `tables` preset. `passes` holds the 95% margins against them. */
export interface HeadlineResults {
  daa: { costWeight: number; passes: boolean } & Summary;
  rule: { threshold: number; passes: boolean } & Summary;
}

export async function runHeadline(study: Study): Promise<HeadlineResults> {
  const trained: { costWeight: number; policy: SimPolicy; summary: Summary }[] = [];
  for (const costWeight of HEADLINE_COST_WEIGHTS) {
    trained.push({ costWeight, ...(await study.trial({ ...OPTIONS, costWeight })) });
  }
  const { costWeight, summary } = firstWithinBudget(study, trained);
  const rules = RULE_THRESHOLDS.map((threshold) => ({ threshold, policy: divergenceRule(threshold) }));
  const { threshold, policy } = firstWithinBudget(study, rules);
  const ruleSummary = study.run(policy, OPTIONS).summary;
  return {
    daa: { costWeight, passes: passes(summary), ...summary },
    rule: { threshold, passes: passes(ruleSummary), ...ruleSummary },
  };
}

/** The candidates run from careful to cheap. They are judged on the selection episodes, never on the test ones. */
function firstWithinBudget<Candidate extends { policy: SimPolicy }>(study: Study, candidates: Candidate[]): Candidate {
  return (
    candidates.find(({ policy }) => isWithinBudget(evaluatePolicy(policy, OPTIONS, study.selection))) ??
    candidates.at(-1)!
  );
}

function isWithinBudget({ cost, margins }: Summary): boolean {
  return cost + margins.cost <= HEADLINE.cost;
}

function passes(summary: Summary): boolean {
  return isWithinBudget(summary) && summary.accuracy - summary.margins.accuracy > HEADLINE.accuracy;
}
