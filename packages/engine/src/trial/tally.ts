import type { TrialEstimate } from '@daa/spec';

/** Weighted sums of one measure. A run weighs one over the chance of its arm, so both arms describe the same traffic. */
export interface Tally {
  weight: number;
  squaredWeight: number;
  sum: number;
  sumOfSquares: number;
}

export interface Sample {
  mean: number;
  variance: number;
  /** How many runs of equal weight would say as much (Kish). */
  size: number;
}

const NORMAL_QUANTILE_95 = 1.96;

export function emptyTally(): Tally {
  return { weight: 0, squaredWeight: 0, sum: 0, sumOfSquares: 0 };
}

export function addTo(tally: Tally, value: number, weight: number): void {
  tally.weight += weight;
  tally.squaredWeight += weight ** 2;
  tally.sum += weight * value;
  tally.sumOfSquares += weight * value ** 2;
}

export function fade(tally: Tally, kept: number): void {
  tally.weight *= kept;
  tally.squaredWeight *= kept ** 2;
  tally.sum *= kept;
  tally.sumOfSquares *= kept;
}

export function sampleOf({ weight, squaredWeight, sum, sumOfSquares }: Tally): Sample | undefined {
  if (!(squaredWeight > 0)) return undefined;
  const mean = sum / weight;
  return { mean, variance: Math.max(0, sumOfSquares / weight - mean ** 2), size: weight ** 2 / squaredWeight };
}

/** Wilson's interval. */
export function rateEstimate({ mean, size }: Sample): TrialEstimate {
  const pull = NORMAL_QUANTILE_95 ** 2 / size;
  const centre = (mean + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * mean * (1 - mean) + pull ** 2 / 4) / (1 + pull);
  return { value: mean, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

/** On a logarithmic scale, since costs are skewed. One imagined run that strays by the whole mean widens a small sample's. */
export function amountEstimate({ mean, variance, size }: Sample): TrialEstimate {
  const spread = (size * (variance / mean ** 2 || 0) + 1) / size;
  const factor = Math.exp(NORMAL_QUANTILE_95 * Math.sqrt(spread / size));
  return { value: mean, low: mean / factor, high: mean * factor };
}
