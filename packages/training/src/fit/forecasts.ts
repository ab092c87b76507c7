import {
  forecastOf,
  MODEL_MEASURES,
  POOL_MEASURES,
  SURFACE_FEATURES,
  estimate,
  type Estimator,
  type Forecast,
  type Forecaster,
} from '@daa/router/fit';
import type { Attempt, Row } from '../dataset/dataset.ts';
import { mean } from './linear.ts';
import { FOLDS } from './logistic.ts';
import { fitRidge, type RidgeFit } from './ridge.ts';

/** Keeps the logarithm of a free model's cost finite. */
const LEAST_COST = 1e-6;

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
function unbiasCost({ all, without }: RidgeFit, logCosts: readonly number[], tasks: readonly number[][]): void {
  let [actual, expected] = [0, 0];
  logCosts.forEach((logCost, row) => {
    if (Number.isNaN(logCost)) return;
    actual += Math.exp(logCost);
    expected += Math.exp(estimate(without[row % FOLDS]!, tasks[row]!));
  });
  const shift = Math.log(actual / expected);
  for (const estimator of [all, ...without]) {
    estimator.bias += shift;
    estimator.least += shift;
    estimator.most += shift;
  }
}

/** Learns what a task says of each panel model's accuracy and cost. Each row's forecast is made without that row. */
export function fitForecaster(
  rows: readonly Row[],
  tasks: readonly number[][],
  panel: readonly number[],
  costUnit: number,
): { forecaster: Forecaster; forecasts: Forecast[] } {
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
  const fits = fitRidge(tasks, targets, SURFACE_FEATURES);
  const startOf = (model: number): number => POOL_MEASURES.length + model * MODEL_MEASURES.length;
  panel.forEach((_, model) => {
    const target = startOf(model) + MODEL_MEASURES.indexOf('logCost');
    unbiasCost(fits[target]!, targets[target]!, tasks);
  });

  function assemble(pick: (fit: RidgeFit) => Estimator): Forecaster {
    const named = <Name extends string>(names: readonly Name[], start: number): Record<Name, Estimator> =>
      Object.fromEntries(names.map((name, offset) => [name, pick(fits[start + offset]!)])) as Record<Name, Estimator>;
    return { pool: named(POOL_MEASURES, 0), models: panel.map((_, model) => named(MODEL_MEASURES, startOf(model))) };
  }
  const without = Array.from({ length: FOLDS }, (_, fold) => assemble((fit) => fit.without[fold]!));
  return {
    forecaster: assemble((fit) => fit.all),
    forecasts: tasks.map((task, row) => forecastOf(without[row % FOLDS]!, task)),
  };
}
