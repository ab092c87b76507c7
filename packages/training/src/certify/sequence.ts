import { CONFIDENCE, nonInferiorityPValue, nonInferiorityScore, normalQuantile, type PairedCounts } from '@daa/stats';

/** How a policy did against the premium model on some questions. */
export interface Performance extends PairedCounts {
  /** Its cost as a share of the premium model's. */
  costShare: number;
}

/** A policy that hands a random share of its steps straight to the premium model, which scales its loss down. */
export interface Mix {
  policy: number;
  premiumShare: number;
}

export interface TestedMix extends Mix {
  pValue: number;
  passed: boolean;
}

/** More than half would certify even a useless model, by asking it seldom. */
const PREMIUM_SHARES = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5];
/** A saving of under 5% is not worth any risk. */
const MAX_COST_SHARE = 0.95;
/** A mix that the fitting questions leave in doubt would pass mostly by luck, and then disappoint. */
const LEAST_EXPECTED_SCORE = 1;
const POWER = 0.8;
const MAX_QUESTIONS = 20_000;

export function savesEnough(costShare: number): boolean {
  return costShare <= MAX_COST_SHARE;
}

export function costShareOf({ costShare }: Pick<Performance, 'costShare'>, premiumShare: number): number {
  return premiumShare + (1 - premiumShare) * costShare;
}

/** The mix loses at most `maxLoss` exactly when its policy loses at most this. */
function marginOf(maxLoss: number, premiumShare: number): number {
  return Math.min(1, maxLoss / (1 - premiumShare));
}

function savingMixes(performances: readonly Performance[]): (Mix & { performance: Performance; cost: number })[] {
  return performances
    .flatMap((performance, policy) =>
      PREMIUM_SHARES.map((premiumShare) => ({
        policy,
        premiumShare,
        performance,
        cost: costShareOf(performance, premiumShare),
      })),
    )
    .filter(({ cost }) => savesEnough(cost));
}

/**
 * Orders the mixes from the likeliest to pass to the cheapest, leaving out any that a cheaper one outscores.
 * `expected` must come from the fitting questions alone.
 */
export function planSequence(expected: readonly Performance[], maxLoss: number): Mix[] {
  const sequence: { mix: Mix; score: number }[] = [];
  let bestScore = -Infinity;
  for (const { policy, premiumShare, performance } of savingMixes(expected).sort(
    (first, second) => first.cost - second.cost,
  )) {
    const score = nonInferiorityScore(performance, marginOf(maxLoss, premiumShare));
    if (score <= bestScore) continue;
    bestScore = score;
    sequence.unshift({ mix: { policy, premiumShare }, score });
  }
  return sequence.filter(({ score }, place) => place === 0 || score >= LEAST_EXPECTED_SCORE).map(({ mix }) => mix);
}

/**
 * Fixed-sequence testing: each mix is tested at the full level, and the first failure ends it. A mix over the bound can
 * only pass if the first such mix passes, so all the passes hold together at 95% confidence.
 */
export function testInSequence(
  sequence: readonly Mix[],
  heldOut: readonly Performance[],
  maxLoss: number,
): TestedMix[] {
  const tested: TestedMix[] = [];
  for (const mix of sequence) {
    const pValue = nonInferiorityPValue(heldOut[mix.policy]!, marginOf(maxLoss, mix.premiumShare));
    const passed = pValue <= 1 - CONFIDENCE;
    tested.push({ ...mix, pValue, passed });
    if (!passed) break;
  }
  return tested;
}

/** The cheapest mix that passed and saves on the held-out questions. Any passed mix may be picked, by any rule. */
export function cheapestPassed(tested: readonly TestedMix[], heldOut: readonly Performance[]): TestedMix | undefined {
  const cost = ({ policy, premiumShare }: Mix): number => costShareOf(heldOut[policy]!, premiumShare);
  return tested
    .filter((mix) => mix.passed && savesEnough(cost(mix)))
    .sort((first, second) => cost(first) - cost(second))[0];
}

/**
 * By what factor the held-out questions would have to grow for a saving to pass four times in five, if the rates seen
 * so far hold. Undefined when every policy that saves is already shown to be over the bound.
 */
export function growthNeeded(heldOut: readonly Performance[], maxLoss: number): number | undefined {
  // A few unlucky questions should not end all hope, so a loss that may be within the bound is also tried at half of it.
  const hopeful = heldOut
    .filter((performance) => nonInferiorityScore(performance, maxLoss) > -normalQuantile(CONFIDENCE))
    .map((performance) => {
      const differing = performance.worse + performance.better;
      const worse = Math.min(performance.worse, (differing + (performance.questions * maxLoss) / 2) / 2);
      return { ...performance, worse, better: differing - worse };
    });
  return growthAt(heldOut, maxLoss) ?? growthAt(hopeful, maxLoss);
}

// The score grows with the square root of the sample.
function growthAt(performances: readonly Performance[], maxLoss: number): number | undefined {
  const wanted = normalQuantile(CONFIDENCE) + normalQuantile(POWER);
  const scores = savingMixes(performances).map(({ performance, premiumShare }) =>
    nonInferiorityScore(performance, marginOf(maxLoss, premiumShare)),
  );
  const growth = (wanted / Math.max(0, ...scores)) ** 2;
  return growth * (performances[0]?.questions ?? 0) <= MAX_QUESTIONS ? growth : undefined;
}
