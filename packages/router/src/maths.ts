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

/** The index of the first largest value, or -1 when there is none. */
export function bestOf(values: readonly number[]): number {
  let best = values.length > 0 ? 0 : -1;
  for (let index = 1; index < values.length; index++) if (values[index]! > values[best]!) best = index;
  return best;
}
