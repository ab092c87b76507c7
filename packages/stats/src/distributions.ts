// @ts-expect-error jStat ships no types, so the little that is used is declared below.
import untyped from 'jstat';

interface Distributions {
  gammaln(value: number): number;
  beta: {
    cdf(value: number, alpha: number, beta: number): number;
    inv(probability: number, alpha: number, beta: number): number;
  };
  studentt: { cdf(value: number, degreesOfFreedom: number): number };
  normal: { inv(probability: number, mean: number, deviation: number): number };
}

const jStat = untyped as Distributions;

export function normalQuantile(probability: number): number {
  return jStat.normal.inv(probability, 0, 1);
}

export function studentCdf(value: number, degreesOfFreedom: number): number {
  return jStat.studentt.cdf(value, degreesOfFreedom);
}

export function betaQuantile(probability: number, alpha: number, beta: number): number {
  return jStat.beta.inv(probability, alpha, beta);
}

/** The chance of at most `count` successes. */
export function binomialCdf(count: number, trials: number, rate: number): number {
  if (count < 0) return 0;
  return count >= trials ? 1 : jStat.beta.cdf(1 - rate, trials - count, count + 1);
}

/** The chance of exactly `count` successes. It is taken through logarithms, since jStat's own overflows. */
export function binomialMass(count: number, trials: number, rate: number): number {
  if (rate <= 0 || rate >= 1) return Number(count === trials * rate);
  const logWays = jStat.gammaln(trials + 1) - jStat.gammaln(count + 1) - jStat.gammaln(trials - count + 1);
  return Math.exp(logWays + count * Math.log(rate) + (trials - count) * Math.log1p(-rate));
}
