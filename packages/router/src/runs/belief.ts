import { clamp } from '@daa/stats/maths';
import type { Gauge, ModelForecast, RunForecast } from './policy-file.ts';
import type { RunState, SeenAttempt } from './state.ts';

interface Belief {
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
  const distance = (value - centre - slope * size) / spread;
  const root = 7 / (7 + distance * distance);
  return root * root * root * root;
}

/** How likely an attempt's cost and verdict are on each reference task, and for a pass, how likely it is good there. */
interface Evidence {
  likelihoods: Float64Array;
  goodChances?: Float64Array;
}

function evidenceOf(forecast: RunForecast, { model, passed, costUsd }: SeenAttempt): Evidence {
  const { sizes, check } = forecast;
  const { chances, logCost: gauge, costUsd: meanCostUsd } = forecastOf(forecast, model);
  const ifGood = clamp(passed ? 1 - check.rejects : check.rejects, LEAST_CHANCE, 1);
  const ifBad = clamp(passed ? check.misses : 1 - check.misses, passed ? 0 : LEAST_CHANCE, 1);
  const logCost = costUsd === undefined ? undefined : logCostOf(costUsd, meanCostUsd);
  const likelihoods = new Float64Array(sizes.length);
  const goodChances = passed ? new Float64Array(sizes.length) : undefined;
  for (let task = 0; task < sizes.length; task++) {
    let good = Math.max(chances[task]!, LEAST_CHANCE) * ifGood;
    let bad = (1 - chances[task]!) * ifBad;
    if (logCost !== undefined) {
      good *= density(logCost, sizes[task]!, gauge);
      bad *= density(logCost - gauge.failureShift, sizes[task]!, gauge);
    }
    likelihoods[task] = good + bad;
    if (goodChances) goodChances[task] = good / (good + bad);
  }
  return { likelihoods, goodChances };
}

/** Bayes' rule over the reference tasks, from the task's length and each attempt's cost and check. */
export function beliefs(forecast: RunForecast): (state: RunState) => Belief {
  const { sizes, logTaskLength } = forecast;
  const known = new WeakMap<SeenAttempt, Evidence>();
  return ({ taskLength, attempts }) => {
    const weights = new Float64Array(sizes.length).fill(1);
    if (taskLength !== undefined) {
      const logLength = Math.log1p(taskLength);
      for (let task = 0; task < sizes.length; task++) weights[task] = density(logLength, sizes[task]!, logTaskLength);
    }
    const evidence = attempts.map((attempt) => {
      if (!known.has(attempt)) known.set(attempt, evidenceOf(forecast, attempt));
      return known.get(attempt)!;
    });
    for (const { likelihoods } of evidence)
      for (let task = 0; task < sizes.length; task++) weights[task]! *= likelihoods[task]!;
    normalise(weights);
    const passes = evidence.flatMap(({ goodChances: chances }, attempt) =>
      chances ? [{ attempt, chances, chance: expectation(weights, chances) }] : [],
    );
    return { weights, held: passes.sort((first, second) => second.chance - first.chance)[0] };
  };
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
