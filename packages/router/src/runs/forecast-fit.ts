import { clamp, mean, sigmoid, zeros } from '@daa/stats/maths';
import { logCostOf } from './belief.ts';
import type { Gauge, RunForecast } from './policy-file.ts';
import type { TaskRow, Trial } from './replay.ts';

/**
 * A task's own trials are blended with what the model's ability and the task's difficulty predict. The prediction
 * counts as this many trials, divided by the number of tasks, so that a model's luck on a few tasks is not believed.
 */
const PRIOR_TRIALS = 120;
const LEAST_PRIOR_TRIALS = 1.5;
/** Standard deviations, in log-odds, of the priors on a task's easiness, a model's ability and its slope. */
const DIFFICULTY_SPREAD = 3.5;
const ABILITY_SPREAD = 1.5;
const SLOPE_SPREAD = 0.4;
const NEWTON_ROUNDS = 12;
/** The runs that it takes to move a model's cost line halfway from the pool's. */
const PRIOR_RUNS = 20;
const LEAST_SPREAD = 0.15;
/** The time of a decision grows with their number. */
const MAX_REFERENCE_TASKS = 400;

const rounded = (value: number): number => Number(value.toPrecision(4));

export function trialsOf(row: TaskRow, model: string): readonly Trial[] {
  return row.trials.get(model) ?? [];
}

export function meanCostOf(rows: readonly TaskRow[], model: string): number {
  const tried = rows.map((row) => trialsOf(row, model)).filter((trials) => trials.length > 0);
  return mean(tried.map((trials) => mean(trials.map(({ costUsd }) => costUsd))));
}

/** The models that can be judged on these rows, with the number of trials that most rows have of each. */
export function trialCounts(rows: readonly TaskRow[]): Map<string, number> {
  const models = [...new Set(rows.flatMap(({ trials }) => [...trials.keys()]))].sort();
  return new Map(
    models.map((model) => {
      const counts = rows.map((row) => trialsOf(row, model).length).filter((count) => count > 0);
      return [model, counts.sort((first, second) => first - second)[Math.floor((counts.length - 1) / 2)]!];
    }),
  );
}

/**
 * The chance of success by model and task. It is a Rasch model, with an ability for each model and an easiness for each
 * task, and with a slope for how each model fares on larger tasks.
 */
function fitChances(cells: readonly (readonly Trial[])[][], sizes: readonly number[]): number[][] {
  const wins = cells.map((row) => row.map((trials) => trials.filter(({ success }) => success).length));
  const [abilities, slopes, easiness] = [zeros(cells.length), zeros(cells.length), zeros(sizes.length)];
  const chanceOf = (model: number, task: number): number =>
    sigmoid(abilities[model]! + slopes[model]! * sizes[task]! + easiness[task]!);

  /** One Newton step for each value, under a normal prior. Models' values share a mean, and tasks' lie around 0. */
  function improve(values: number[], spread: number, factors?: readonly number[]): void {
    const isOfTasks = values === easiness;
    const centre = isOfTasks ? 0 : mean(values);
    values.forEach((value, own) => {
      let [gradient, curvature] = [(centre - value) / spread ** 2, 1 / spread ** 2];
      for (let other = 0; other < (isOfTasks ? cells : sizes).length; other++) {
        const model = isOfTasks ? other : own;
        const task = isOfTasks ? own : other;
        const chance = chanceOf(model, task);
        const trials = cells[model]![task]!.length;
        const factor = factors?.[task] ?? 1;
        gradient += factor * (wins[model]![task]! - trials * chance);
        curvature += factor ** 2 * trials * chance * (1 - chance);
      }
      values[own] = value + clamp(gradient / curvature, -1, 1);
    });
  }
  for (let round = 0; round < NEWTON_ROUNDS; round++) {
    improve(abilities, ABILITY_SPREAD);
    improve(slopes, SLOPE_SPREAD, sizes);
    improve(easiness, DIFFICULTY_SPREAD);
  }
  const prior = Math.max(LEAST_PRIOR_TRIALS, PRIOR_TRIALS / easiness.length);
  return cells.map((row, model) =>
    row.map((trials, task) => (wins[model]![task]! + prior * chanceOf(model, task)) / (trials.length + prior)),
  );
}

/** Least squares of `value` on `size`, drawn towards `priorSlope`. */
function fitGauge(points: readonly { size: number; value: number }[], priorSlope: number): Gauge {
  const [meanSize, meanValue] = [mean(points.map(({ size }) => size)), mean(points.map(({ value }) => value))];
  const covariance = mean(points.map(({ size, value }) => (size - meanSize) * (value - meanValue)));
  const ownSlope = covariance / mean(points.map(({ size }) => (size - meanSize) ** 2)) || 0;
  const slope = (points.length * ownSlope + PRIOR_RUNS * priorSlope) / (points.length + PRIOR_RUNS);
  const centre = meanValue - slope * meanSize;
  const spread = Math.sqrt(mean(points.map(({ size, value }) => (value - centre - slope * size) ** 2)));
  return { centre: rounded(centre), slope: rounded(slope), spread: rounded(Math.max(spread, LEAST_SPREAD)) };
}

export function fitForecast(all: readonly TaskRow[], models: readonly string[], premium: string): RunForecast {
  const stride = Math.max(1, all.length / MAX_REFERENCE_TASKS);
  const rows = Array.from({ length: Math.round(all.length / stride) }, (_, index) => all[Math.floor(index * stride)]!);
  const cells = models.map((model) => rows.map((row) => trialsOf(row, model)));
  const costs = models.map((model) => meanCostOf(all, model));

  const runs = cells.map((row, model) =>
    row.flatMap((trials, task) =>
      trials.map(({ success, costUsd }) => ({ task, success, value: logCostOf(costUsd, costs[model]!) })),
    ),
  );
  const excesses = rows.map((): number[] => []);
  for (const own of runs) {
    const centre = mean(own.map(({ value }) => value));
    for (const { task, value } of own) excesses[task]!.push(value - centre);
  }
  const sizes = excesses.map((values) => rounded(mean(values)));
  const chances = fitChances(cells, sizes);

  const forecasts = models.map((model, place) => {
    const points = runs[place]!.map((run) => ({ ...run, size: sizes[run.task]! }));
    const { centre, slope } = fitGauge(points, 1);
    const [good, bad] = [true, false].map((kind) =>
      points.filter(({ success }) => success === kind).map(({ size, value }) => value - centre - slope * size),
    ) as [number[], number[]];
    const evidence = Math.min(good.length, bad.length);
    const failureShift = rounded(((mean(bad) - mean(good)) * evidence) / (evidence + PRIOR_RUNS));
    const ifGood = points.map(({ size, value, success }) => ({ size, value: success ? value : value - failureShift }));
    const logCost = { ...fitGauge(ifGood, 1), failureShift };
    return { model, chances: chances[place]!.map(rounded), costUsd: costs[place]!, logCost };
  });

  const trials = cells.flat(2);
  const passChances = (kind: boolean): number[] =>
    trials.filter(({ success }) => success === kind).map(({ passChance }) => passChance);
  const lengths = rows.map(({ taskLength }, task) => ({ size: sizes[task]!, value: Math.log1p(taskLength) }));
  return {
    sizes,
    logTaskLength: fitGauge(lengths, 0),
    check: {
      misses: rounded(mean(passChances(false))),
      rejects: rounded(mean(passChances(true).map((chance) => 1 - chance))),
    },
    premiumCostUsd: meanCostOf(all, premium),
    models: forecasts,
  };
}
