// What serving needs. This entry imports nothing.

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(values.length, 1);
}

export function zeros(length: number): number[] {
  return Array.from(new Float64Array(length));
}

export function dot(weights: readonly number[], features: readonly number[]): number {
  let sum = 0;
  for (let index = 0; index < weights.length; index++) sum += weights[index]! * features[index]!;
  return sum;
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Log-odds of an estimate that may stray outside (0, 1). */
export function logit(probability: number, margin = 0.02): number {
  const bounded = clamp(probability, margin, 1 - margin);
  return Math.log(bounded / (1 - bounded));
}

/** A linear prediction, kept within the range that was seen in fitting. */
export interface Estimator {
  weights: number[];
  bias: number;
  least: number;
  most: number;
}

export function estimate({ weights, bias, least, most }: Estimator, features: readonly number[]): number {
  return clamp(bias + dot(weights, features), least, most);
}

/** The index of the first largest value, or -1 when there is none. */
export function argmax(values: readonly number[]): number {
  let best = values.length > 0 ? 0 : -1;
  for (let index = 1; index < values.length; index++) if (values[index]! > values[best]!) best = index;
  return best;
}
