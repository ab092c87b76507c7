import { formatPercent } from '@daa/report';
import { cheapestPassed, costShareOf, planSequence, testInSequence, type Mix, type Performance } from './sequence.ts';

/** What labels would bring to a recording that has none. */
export interface GradingAdvice {
  /** On how many questions the setting's answer differs from the premium model's. Only those need a grade. */
  disagreements: number;
  ids: string[];
  /** The share of them that is assumed to be real losses. */
  assumedLosses: number;
  /** The cost that could then be certified, as a share of the premium model's. */
  costShare: number;
}

/** Most differences are harmless. Where even the first share could not be certified, the second shows the best case. */
const ASSUMED_LOSSES = [0.25, 0];

/** The cheapest mix that would pass once its disagreements were graded. */
export function mixIfGraded(
  heldOut: readonly Performance[],
  maxLoss: number,
): (Mix & Pick<GradingAdvice, 'assumedLosses' | 'costShare'>) | undefined {
  for (const assumedLosses of ASSUMED_LOSSES) {
    const graded = heldOut.map((each) => ({ ...each, worse: Math.ceil(assumedLosses * each.worse) }));
    const mix = cheapestPassed(testInSequence(planSequence(graded, maxLoss), graded, maxLoss), graded);
    if (mix) return { ...mix, assumedLosses, costShare: costShareOf(graded[mix.policy]!, mix.premiumShare) };
  }
  return undefined;
}

export function gradingNote({ disagreements, assumedLosses, costShare }: GradingAdvice, presentShare: number): string {
  const assumption = assumedLosses === 0 ? 'none of them is' : `${formatPercent(assumedLosses, 0)} of them are`;
  return (
    `Without labels every difference counts as a loss. ${disagreements} disagreements need a grade: with --json, ` +
    `grading.ids lists their questions. If ${assumption} really worse, grading them would cut the cost from ` +
    `${formatPercent(presentShare, 0)} to about ${formatPercent(costShare, 0)} of the premium model's.`
  );
}
