import { estimate, fitRidge, mean, type Estimator, type Folds, type RidgeFit } from '@daa/stats';
import { SURFACE_FEATURES } from '../features/observe.ts';
import type { CrossFitted } from '../fit/cross-fitted.ts';
import type { Attempt, Row } from '../fit/dataset.ts';
import { LEAST_COST, MODEL_MEASURES, POOL_MEASURES, type Forecaster } from './predict.ts';

const meanOrMissing = (values: number[]): number => (values.length > 0 ? mean(values) : NaN);

function poolMeasures(
  attempts: readonly Attempt[],
  premium: readonly Attempt[],
): Record<(typeof POOL_MEASURES)[number], number> {
  let [pairs, agreeing, agreeingButWrong, differingButRight] = [0, 0, 0, 0];
  for (const attempt of attempts) {
    for (const other of attempts) {
      if (other === attempt || attempt.group < 0 || other.group < 0) continue;
      const agree = attempt.group === other.group;
      pairs++;
      agreeing += Number(agree);
      agreeingButWrong += Number(agree && !attempt.correct);
      differingButRight += Number(!agree && attempt.correct);
    }
  }
  const correct = mean(attempts.map((attempt) => Number(attempt.correct)));
  return {
    correct,
    rescued: (1 - correct) * mean(premium.map((attempt) => Number(attempt.correct))),
    agreeing: agreeing / pairs,
    agreeingButWrong: agreeingButWrong / pairs,
    differingButRight: differingButRight / pairs,
  };
}

function modelMeasures(
  attempts: readonly Attempt[],
  costUnit: number,
): Record<(typeof MODEL_MEASURES)[number], number> {
  return {
    correct: meanOrMissing(attempts.map(({ correct }) => Number(correct))),
    logCost: Math.log(meanOrMissing(attempts.map(({ costUsd }) => costUsd / costUnit)) + LEAST_COST),
    logLength: meanOrMissing(attempts.flatMap(({ view }) => (view ? [view.logLength] : []))),
  };
}

/** The exponential of a mean logarithm understates a mean, so the estimate is raised until the totals match. */
function unbiasCost(
  { all, without }: RidgeFit,
  logCosts: readonly number[],
  tasks: readonly number[][],
  folds: Folds,
): void {
  let [actual, expected] = [0, 0];
  logCosts.forEach((logCost, row) => {
    if (Number.isNaN(logCost)) return;
    actual += Math.exp(logCost);
    expected += Math.exp(estimate(without[folds.of[row]!]!, tasks[row]!));
  });
  const shift = Math.log(actual / expected);
  for (const estimator of [all, ...without]) {
    estimator.bias += shift;
    estimator.least += shift;
    estimator.most += shift;
  }
}

/** Learns what a task says of each panel model's accuracy and cost. */
export function fitForecaster(
  rows: readonly Row[],
  tasks: readonly number[][],
  panel: readonly number[],
  costUnit: number,
  folds: Folds,
): CrossFitted<Forecaster> {
  const pool = rows.map((row) =>
    poolMeasures(
      panel.slice(1).flatMap((source) => row.attempts[source]!),
      row.attempts[0]!,
    ),
  );
  const models = panel.map((source) => rows.map((row) => modelMeasures(row.attempts[source]!, costUnit)));
  const targets = [
    ...POOL_MEASURES.map((measure) => pool.map((measures) => measures[measure])),
    ...models.flatMap((list) => MODEL_MEASURES.map((measure) => list.map((measures) => measures[measure]))),
  ];
  const fits = fitRidge(tasks, targets, SURFACE_FEATURES, folds);
  const startOf = (model: number): number => POOL_MEASURES.length + model * MODEL_MEASURES.length;
  panel.forEach((_, model) => {
    const target = startOf(model) + MODEL_MEASURES.indexOf('logCost');
    unbiasCost(fits[target]!, targets[target]!, tasks, folds);
  });

  function assemble(pick: (fit: RidgeFit) => Estimator): Forecaster {
    const named = <Name extends string>(names: readonly Name[], start: number): Record<Name, Estimator> =>
      Object.fromEntries(names.map((name, offset) => [name, pick(fits[start + offset]!)])) as Record<Name, Estimator>;
    return { pool: named(POOL_MEASURES, 0), models: panel.map((_, model) => named(MODEL_MEASURES, startOf(model))) };
  }
  return {
    all: assemble((fit) => fit.all),
    without: Array.from({ length: folds.count }, (_, fold) => assemble((fit) => fit.without[fold]!)),
  };
}
