import { mean } from '@daa/stats/maths';
import { expectation } from './belief.ts';
import type { ModelForecast, RunForecast } from './policy-file.ts';

/** What an attempt of one model promises on each reference task. */
export interface Prospect {
  model: string;
  /** The chance of a good pass, less the weighted cost. */
  gains: Float64Array;
  /** The chance that the check fails it, so that the run goes on. */
  failures: Float64Array;
}

export interface Plan {
  /** Which of the prospects it would try, in their order, until one passes. */
  tries: boolean[];
  /** For each prospect, the value of trying it now and then following the plan. */
  values: number[];
  value: number;
}

/** A rung that the plan never reaches is still judged, by what it would be worth if it were. */
const LEAST_REACH = 1e-9;
const MAX_SWEEPS = 3;

export function prospectOf(
  { sizes, check, premiumCostUsd }: RunForecast,
  { model, chances, costUsd, logCost }: ModelForecast,
  costWeight: number,
): Prospect {
  const shapes = sizes.map((size, task) =>
    Math.exp(logCost.slope * size + logCost.failureShift * (1 - chances[task]!)),
  );
  const scale = (costWeight * costUsd) / premiumCostUsd / mean(shapes);
  const [gains, failures] = [new Float64Array(chances.length), new Float64Array(chances.length)];
  chances.forEach((chance, task) => {
    gains[task] = chance * (1 - check.rejects) - scale * shapes[task]!;
    failures[task] = chance * check.rejects + (1 - chance) * (1 - check.misses);
  });
  return { model, gains, failures };
}

/** Reused, since allocating them would slow every decision. */
const reachBuffers: Float64Array[] = [];

/**
 * The weight of each reference task that is still unsolved before each prospect, and after the last.
 * The arrays hold only until the next call.
 */
export function reachesOf(
  prospects: readonly Prospect[],
  tries: readonly boolean[],
  weights: Float64Array,
): Float64Array[] {
  const reaches = [weights];
  for (let place = 0; place < prospects.length; place++) {
    const before = reaches[place]!;
    if (reachBuffers[place]?.length !== weights.length) reachBuffers[place] = new Float64Array(weights.length);
    const after = tries[place] ? reachBuffers[place]! : before;
    const { failures } = prospects[place]!;
    if (tries[place])
      for (let task = 0; task < after.length; task++) after[task] = before[task]! * (failures[task]! + LEAST_REACH);
    reaches.push(after);
  }
  return reaches;
}

/** How much trying `prospect` adds, where `later` is the value of what follows it. */
export function advantageOf({ gains, failures }: Prospect, reach: Float64Array, later: Float64Array): number {
  let sum = 0;
  for (let task = 0; task < reach.length; task++)
    sum += reach[task]! * (gains[task]! + (failures[task]! - 1) * later[task]!);
  return sum;
}

/** Turns the value of what follows `prospect` into the value from it on. */
export function prepend({ gains, failures }: Prospect, later: Float64Array): void {
  for (let task = 0; task < later.length; task++) later[task] = gains[task]! + failures[task]! * later[task]!;
}

/**
 * Picks the prospects that are worth trying, by coordinate ascent from `start`.
 * `fallback` is the value on each reference task when none of them passes.
 */
export function planOf(
  prospects: readonly Prospect[],
  start: readonly boolean[],
  weights: Float64Array,
  fallback?: Float64Array,
): Plan {
  const tries = [...start];
  const values = prospects.map(() => 0);
  const later = new Float64Array(weights.length);
  const fallbackValue = fallback ? expectation(weights, fallback) : 0;
  let value = 0;
  for (let sweep = 0, changed = true; changed && sweep < MAX_SWEEPS; sweep++) {
    const reaches = reachesOf(prospects, tries, weights);
    if (fallback) later.set(fallback);
    else later.fill(0);
    value = fallbackValue;
    changed = false;
    for (let place = prospects.length - 1; place >= 0; place--) {
      const prospect = prospects[place]!;
      const advantage = advantageOf(prospect, weights, later);
      values[place] = value + advantage;
      const isWorthIt = (reaches[place] === weights ? advantage : advantageOf(prospect, reaches[place]!, later)) > 0;
      changed ||= isWorthIt !== tries[place];
      tries[place] = isWorthIt;
      if (!isWorthIt) continue;
      prepend(prospect, later);
      value = values[place]!;
    }
  }
  return { tries, values, value };
}
