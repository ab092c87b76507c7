import type { ErrorSignals } from './error-signals.ts';
import { isApproved, isFromPremium, votersOf, votesFor, type Answered, type StepCandidate } from './examine.ts';
import type { Rules } from './rules.ts';

// Powers of two, so that sums meet a threshold exactly.
const DOUBT_OF_LONE_ANSWER = 1 / 16;
const DOUBT_PER_DISSENT = 1 / 16;
const DOUBT_OF_ERROR_SIGNAL = 1 / 4;

/** Where every step so far was vouched for, a review has nothing to find, even after an action that failed. */
export function doubtBeforeStep(doubt: number, { fruitless }: ErrorSignals): number {
  return doubt > 0 && fruitless.size > 0 ? doubt + DOUBT_OF_ERROR_SIGNAL : doubt;
}

/** An unverified economy answer adds to a run's doubt: less for each vote for it, more for each against. */
export function doubtAfterStep(
  { candidates, run, rules }: { candidates: StepCandidate[]; run: { doubt: number }; rules: Rules },
  accepted: Answered,
): number {
  if (candidates.some(({ purpose, fault }) => purpose === 'review' && !fault)) return 0;
  if (isFromPremium(rules, accepted) || isApproved(accepted) || accepted.purpose === 'person') return run.doubt;
  const votes = votesFor(accepted, candidates);
  return run.doubt + DOUBT_OF_LONE_ANSWER / votes + DOUBT_PER_DISSENT * (votersOf(candidates).length - votes);
}
