import { createRandom, InputError } from '@daa/spec';
import { sampleStandardDeviation } from 'simple-statistics';
import { betaQuantile } from './distributions.ts';
import { mean } from './maths.ts';

export interface Interval {
  low: number;
  high: number;
}

export interface Estimate extends Interval {
  value: number;
}

export const CONFIDENCE = 0.95;
const RESAMPLES = 1000;
const NORMAL_QUANTILE_95 = 1.96;

export function standardError(values: number[]): number {
  return sampleStandardDeviation(values) / Math.sqrt(values.length);
}

/** Half the width of the mean's 95% interval, by the normal approximation. */
export function marginOfError(values: number[]): number {
  return NORMAL_QUANTILE_95 * standardError(values);
}

/** The exact two-sided interval for a rate. */
export function clopperPearson(successes: number, trials: number, confidence = CONFIDENCE): Interval {
  const tail = (1 - confidence) / 2;
  return {
    low: successes === 0 ? 0 : betaQuantile(tail, successes, trials - successes + 1),
    high: successes === trials ? 1 : betaQuantile(1 - tail, successes + 1, trials - successes),
  };
}

/** Calls `measure` once for each resample, with how many times each of `size` items was drawn. */
export function resample<Measure>(size: number, seed: number, measure: (draws: Float64Array) => Measure): Measure[] {
  const random = createRandom(seed);
  const draws = new Float64Array(size);
  return Array.from({ length: RESAMPLES }, () => {
    draws.fill(0);
    for (let draw = 0; draw < size; draw++) draws[random.integer(size)]!++;
    return measure(draws);
  });
}

export function weightedSum(values: ArrayLike<number>, weights: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < weights.length; index++) sum += values[index]! * weights[index]!;
  return sum;
}

/** The middle 95% of a statistic's resampled values. */
export function percentileInterval(values: readonly number[]): Interval {
  const sorted = Float64Array.from(values).sort();
  const outside = Math.floor((sorted.length * (1 - CONFIDENCE)) / 2);
  return { low: sorted[outside]!, high: sorted[sorted.length - 1 - outside]! };
}

/** The mean of `first - second` over the same items, with its 95% bootstrap interval. */
export function pairedBootstrap(
  first: readonly (number | boolean)[],
  second: readonly (number | boolean)[],
  { seed = 1 }: { seed?: number } = {},
): Estimate {
  if (first.length !== second.length || first.length === 0) {
    throw new InputError(
      `Paired samples need the same, non-zero length, but have ${first.length} and ${second.length}`,
    );
  }
  const gaps = first.map((value, index) => Number(value) - Number(second[index]));
  const means = resample(gaps.length, seed, (draws) => weightedSum(gaps, draws) / gaps.length);
  return { value: mean(gaps), ...percentileInterval(means) };
}
