import { mean } from '@daa/stats/maths';
import { meanCostOf, trialsOf } from './forecast-fit.ts';
import type { Rung } from './policy-file.ts';
import type { TaskRow, Trial } from './replay.ts';

/** Means over each task's trials. A model that was not recorded on a task is passed over there. */
interface Column {
  rung: Rung;
  /** The chance of a success, which counts on the last rung whatever the check says. */
  successes: Float64Array;
  goodPasses: Float64Array;
  failures: Float64Array;
  costs: Float64Array;
}

function columnOf(rows: readonly TaskRow[], model: string): Column {
  const meanOf = (measure: (trial: Trial) => number): Float64Array =>
    Float64Array.from(rows, (row) => mean(trialsOf(row, model).map(measure)));
  return {
    rung: { model, costUsd: meanCostOf(rows, model) },
    successes: meanOf(({ success }) => Number(success)),
    goodPasses: meanOf(({ success, passChance }) => Number(success) * passChance),
    failures: meanOf(({ passChance }) => passChance).map((chance) => 1 - chance),
    costs: meanOf(({ costUsd }) => costUsd),
  };
}

/** The best ladder of up to `maxRungs` different models at each cost weight, by trying every one. */
export function bestFixedLadders(
  rows: readonly TaskRow[],
  models: readonly string[],
  premium: string,
  costWeights: readonly number[],
  maxRungs = 3,
): Rung[][] {
  const columns = models.map((model) => columnOf(rows, model));
  const premiumCostUsd = meanCostOf(rows, premium);
  const best = costWeights.map(() => ({ value: -Infinity, ladder: [] as Rung[] }));

  function extend(ladder: readonly Rung[], reach: Float64Array, wonSoFar: number, costSoFar: number): void {
    for (const { rung, successes, goodPasses, failures, costs } of columns) {
      if (ladder.includes(rung)) continue;
      let [success, cost] = [wonSoFar, costSoFar];
      for (let task = 0; task < reach.length; task++) {
        success += reach[task]! * successes[task]!;
        cost += reach[task]! * costs[task]!;
      }
      for (let setting = 0; setting < costWeights.length; setting++) {
        // A rung that adds nothing is left off.
        const value = success - (costWeights[setting]! * cost) / premiumCostUsd - 1e-9 * ladder.length;
        if (value > best[setting]!.value) best[setting] = { value, ladder: [...ladder, rung] };
      }
      if (ladder.length + 1 === maxRungs) continue;
      const won = reach.reduce((sum, weight, task) => sum + weight * goodPasses[task]!, wonSoFar);
      extend(
        [...ladder, rung],
        reach.map((weight, task) => weight * failures[task]!),
        won,
        cost,
      );
    }
  }
  extend([], new Float64Array(rows.length).fill(1 / rows.length), 0, 0);
  return best.map(({ ladder }) => ladder);
}
