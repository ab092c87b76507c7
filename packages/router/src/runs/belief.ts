import { clamp } from '@daa/stats/maths';
import type { Gauge, ModelForecast, RunForecast } from './policy-file.ts';
import type { RunState } from './state.ts';

export interface Belief {
  /** How likely the task is to be like each reference task. They sum to 1. */
  weights: Float64Array;
  /** The pass likeliest to be good, with its chance over all and on each reference task. */
  held?: { attempt: number; chance: number; chances: Float64Array };
}

/** No verdict of a check is taken as impossible, since the live check may differ from the recorded one. */
const LEAST_CHANCE = 1e-4;
/** A run that ends at once says no more than one at this share of the model's mean cost. */
const COST_FLOOR = 0.02;

export function logCostOf(costUsd: number, meanCostUsd: number): number {
  return Math.log(Math.max(costUsd, COST_FLOOR * meanCostUsd, 1e-9));
}

/** Student's t with 7 degrees of freedom, unscaled. Its long tails keep one odd bill from settling the belief. */
function density(value: number, size: number, { centre, slope, spread }: Gauge): number {
  const root = 1 / (1 + ((value - centre - slope * size) / spread) ** 2 / 7);
  return root * root * root * root;
}

/** Bayes' rule over the reference tasks, from the task's length and each attempt's cost and check. */
export function beliefOf(forecast: RunForecast, { taskLength, attempts }: RunState): Belief {
  const { sizes, check } = forecast;
  const weights = new Float64Array(sizes.length).fill(1 / sizes.length);
  if (taskLength !== undefined) {
    const logLength = Math.log1p(taskLength);
    for (let task = 0; task < sizes.length; task++)
      weights[task] = density(logLength, sizes[task]!, forecast.logTaskLength);
    normalise(weights);
  }

  const passes: { attempt: number; chances: Float64Array }[] = [];
  for (const [attempt, { model, passed, costUsd }] of attempts.entries()) {
    const { chances, logCost: gauge, costUsd: meanCostUsd } = forecastOf(forecast, model);
    const ifGood = clamp(passed ? 1 - check.rejects : check.rejects, LEAST_CHANCE, 1);
    const ifBad = clamp(passed ? check.misses : 1 - check.misses, passed ? 0 : LEAST_CHANCE, 1);
    const logCost = costUsd === undefined ? undefined : logCostOf(costUsd, meanCostUsd);
    const goodChances = passed ? new Float64Array(sizes.length) : undefined;
    for (let task = 0; task < sizes.length; task++) {
      let good = Math.max(chances[task]!, LEAST_CHANCE) * ifGood;
      let bad = (1 - chances[task]!) * ifBad;
      if (logCost !== undefined) {
        good *= density(logCost, sizes[task]!, gauge);
        bad *= density(logCost - gauge.failureShift, sizes[task]!, gauge);
      }
      weights[task]! *= good + bad;
      if (goodChances) goodChances[task] = good / (good + bad);
    }
    normalise(weights);
    if (goodChances) passes.push({ attempt, chances: goodChances });
  }

  const rated = passes.map((pass) => ({ ...pass, chance: expectation(weights, pass.chances) }));
  return { weights, held: rated.sort((first, second) => second.chance - first.chance)[0] };
}

export function forecastOf({ models }: RunForecast, model: string): ModelForecast {
  return models.find((each) => each.model === model)!;
}

export function expectation(weights: Float64Array, values: Float64Array): number {
  let sum = 0;
  for (let task = 0; task < weights.length; task++) sum += weights[task]! * values[task]!;
  return sum;
}

export function normalise(weights: Float64Array): Float64Array {
  let total = 0;
  for (let task = 0; task < weights.length; task++) total += weights[task]!;
  for (let task = 0; task < weights.length; task++) weights[task]! /= total;
  return weights;
}
