// The anytime-valid bound. docs/autopilot.md has the proof.

export const CONFIDENCE = 0.95;

/**
 * Each stake is one bet against the loss. A high one gives a tight bound early, but needs frequent audits.
 * Stored charges are kept by stake, so a change here needs a new version of the stored state.
 */
export const STAKES: readonly number[] = Array.from({ length: 19 }, (_, index) => 0.01 * 1.3 ** index);

// The low stakes serve for longest, so they get more of the weight.
const SHARES = STAKES.map((_, index) => 1 / (index + 1));
const TOTAL_SHARE = SHARES.reduce((sum, share) => sum + share);
const LOG_WEIGHTS = SHARES.map((share) => Math.log(((1 - CONFIDENCE) * share) / TOTAL_SHARE));
const NEWTON_STEPS = 4;

/** 1 where only the premium model's answer is right, -1 where only the cheap one is, and otherwise 0. */
export type Loss = -1 | 0 | 1;

/** A stake can be kept only while every cheap answer is audited with a higher chance than this. */
export function leastPropensity(stake: number): number {
  return -Math.expm1(-stake);
}

/** What an audit adds to the bound: about `loss / propensity`, and a little more for the doubt that a lot leaves. */
export function chargeOf(stake: number, propensity: number, loss: Loss): number {
  return -Math.log1p(Math.expm1(-stake * loss) / propensity) / stake;
}

/**
 * The most wrong answers, net of wins, that the audits leave plausible. `charges` holds the sum for each stake that is
 * still kept. Newton's method comes down on the root from above, so stopping early errs on the safe side.
 */
export function boundOf(charges: readonly number[]): number {
  let bound = Math.min(...charges.map((charge, index) => charge - LOG_WEIGHTS[index]! / STAKES[index]!));
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [wealth, slope] = [0, 0];
    charges.forEach((charge, index) => {
      const term = Math.exp(LOG_WEIGHTS[index]! + STAKES[index]! * (bound - charge));
      wealth += term;
      slope += STAKES[index]! * term;
    });
    bound -= (Math.log(wealth) * wealth) / slope;
  }
  return bound;
}
