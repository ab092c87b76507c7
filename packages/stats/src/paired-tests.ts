import { binomialCdf, binomialMass, studentCdf } from './distributions.ts';
import { clopperPearson, standardError } from './intervals.ts';
import { mean } from './maths.ts';

/** How a method fared against a reference on the same questions. Only those on which they differ say anything. */
export interface PairedCounts {
  questions: number;
  /** The method was wrong and the reference right. */
  worse: number;
  /** The method was right and the reference wrong. */
  better: number;
}

/** The share of the error rate that is spent on bounding the unknown rate of differing pairs. */
const NUISANCE_RISK = 0.0005;
const NUISANCE_STEPS = 24;
const TAIL_DEVIATIONS = 7;
const TIE_TOLERANCE = 1e-9;

export function pairedCounts(method: readonly boolean[], reference: readonly boolean[]): PairedCounts {
  return {
    questions: method.length,
    worse: method.filter((correct, index) => !correct && reference[index]).length,
    better: method.filter((correct, index) => correct && !reference[index]).length,
  };
}

/**
 * The counts of questions that come in consecutive clusters of the given sizes, such as the steps of conversations.
 * A small sample cannot show that a cluster's questions never all fail together, so each cluster counts as one
 * question, and unequal clusters as fewer (Kish's effective size).
 */
export function clusteredCounts(
  method: readonly boolean[],
  reference: readonly boolean[],
  sizes: readonly number[],
): PairedCounts {
  const { questions, worse, better } = pairedCounts(method, reference);
  const effective = Math.floor(questions ** 2 / sizes.reduce((sum, size) => sum + size ** 2, 0));
  return {
    questions: effective,
    worse: Math.ceil((worse * effective) / questions),
    better: Math.floor((better * effective) / questions),
  };
}

/** The exact two-sided p-value of McNemar's test that two methods are equally accurate. */
export function mcNemar(first: readonly boolean[], second: readonly boolean[]): number {
  const { worse, better } = pairedCounts(first, second);
  return Math.min(1, 2 * binomialCdf(Math.min(worse, better), worse + better, 0.5));
}

export interface TTest {
  /** The mean difference. */
  difference: number;
  t: number;
  /** Two-tailed. */
  p: number;
}

/** Student's test that paired differences have a mean of 0. */
export function tTest(differences: number[]): TTest {
  const difference = mean(differences);
  const t = difference === 0 ? 0 : difference / standardError(differences);
  return { difference, t, p: Number.isFinite(t) ? 2 * studentCdf(-Math.abs(t), differences.length - 1) : 0 };
}

/** Tango's score: how many standard errors the loss lies below `margin`, with the variance that the margin implies. */
export function nonInferiorityScore({ questions, worse, better }: PairedCounts, margin: number): number {
  const linear = margin * (2 * questions - better + worse) - worse - better;
  const constant = -better * margin * (1 - margin);
  const betterRate = (Math.sqrt(linear ** 2 - 8 * questions * constant) - linear) / (4 * questions);
  const variance = questions * (2 * betterRate + margin * (1 - margin));
  return variance > 0 ? (questions * margin - worse + better) / Math.sqrt(variance) : 0;
}

/**
 * The p-value of "the method loses `margin` or more of accuracy", with no large-sample approximation.
 * It is the chance of a score this high when the loss is exactly the margin, at the least favourable rate of differing
 * pairs that the data allow (Berger and Boos's method).
 */
export function nonInferiorityPValue(counts: PairedCounts, margin: number): number {
  if (margin >= 1) return 0;
  const { questions } = counts;
  const plausible = clopperPearson(counts.worse + counts.better, questions, 1 - NUISANCE_RISK);
  // A loss of `margin` takes at least that rate of differing pairs.
  const lowest = Math.max(plausible.low, margin);
  if (plausible.high < lowest) return NUISANCE_RISK;

  const mostWorse = rejectionBoundary(counts, margin);
  let largest = 0;
  for (let step = 0; step <= NUISANCE_STEPS; step++) {
    const rate = lowest + ((plausible.high - lowest) * step) / NUISANCE_STEPS;
    const worseShare = rate > 0 ? Math.min(1, (rate + margin) / (2 * rate)) : 1;
    const reach = TAIL_DEVIATIONS * (Math.sqrt(questions * rate * (1 - rate)) + 1);
    const last = Math.min(questions, questions * rate + reach);
    let chance = 0;
    for (let differing = Math.max(0, Math.floor(questions * rate - reach)); differing <= last; differing++) {
      chance += binomialMass(differing, questions, rate) * binomialCdf(mostWorse(differing), differing, worseShare);
    }
    largest = Math.max(largest, chance);
  }
  return Math.min(1, largest + NUISANCE_RISK);
}

/** For a number of differing pairs, the most that may be worse while scoring as high as `observed`; -1 if none. */
function rejectionBoundary(observed: PairedCounts, margin: number): (differing: number) => number {
  const target = nonInferiorityScore(observed, margin) - TIE_TOLERANCE;
  const known: number[] = [];
  function search(differing: number): number {
    let [low, high] = [-1, differing];
    while (low < high) {
      const worse = Math.ceil((low + high) / 2);
      const score = nonInferiorityScore({ questions: observed.questions, worse, better: differing - worse }, margin);
      if (score >= target) low = worse;
      else high = worse - 1;
    }
    return low;
  }
  return (differing) => (known[differing] ??= search(differing));
}
