import { ladderPolicy, type Rung } from '@daa/router/runs';
import { bestFixedLadders, meanCostOf, replayRuns, RUN_COST_WEIGHTS, trialCounts } from '@daa/router/runs/fit';
import type { RunOutcome, TaskRow } from '@daa/router/runs/fit';
import { createRandom } from '@daa/spec';
import { argmax, estimate, fitRidge, groupedFolds } from '@daa/stats';
import { pick, summaryOfRuns, type RunDataOptions } from './dataset.ts';

export interface Fold extends RunDataOptions {
  rows: readonly TaskRow[];
  /** The encoder's reading of each row's task. */
  features: readonly number[][];
  training: readonly number[];
  test: readonly number[];
}

/** Tunes on the training rows, and gives the outcomes on the test rows at each cost weight. */
type RunBaseline = (fold: Fold) => RunOutcome[][];

/** How many of the features are not part of the embedding. */
const SURFACE_SIZE = 2;
const INNER_FOLDS = 3;

/** A task that the ladder's models did not run goes to the premium model. */
function climb(ladder: Rung[], places: readonly number[], { rows, premium, budgetUsd }: Fold): RunOutcome[] {
  return pick(rows, places).flatMap((row) => {
    const isRecorded = ladder.some(({ model }) => row.trials.has(model));
    return replayRuns({ ...ladderPolicy(isRecorded ? ladder : [{ model: premium }], premium), budgetUsd }, [row]);
  });
}

function bestOf(ladders: readonly Rung[][], fold: Fold): RunOutcome[][] {
  const unit = meanCostOf(pick(fold.rows, fold.training), fold.premium);
  const scores = ladders.map((ladder) => summaryOfRuns(climb(ladder, fold.training, fold)));
  return RUN_COST_WEIGHTS.map((weight) => {
    const best = argmax(scores.map(({ accuracy, costUsd }) => accuracy - (weight * costUsd) / unit));
    return climb(ladders[best]!, fold.test, fold);
  });
}

function countsOf({ rows, training }: Fold): Map<string, number> {
  return trialCounts(pick(rows, training));
}

/** The best model at each cost weight. Their random mixes are the lines between the points. */
const singleModel: RunBaseline = (fold) =>
  bestOf(
    [...countsOf(fold).keys()].map((model) => [{ model }]),
    fold,
  );

/** One model again and again, as often as it has trials. */
const retry: RunBaseline = (fold) => {
  const repeats = [...countsOf(fold)].flatMap(([model, trials]) =>
    Array.from({ length: trials }, (_, retries) => Array.from({ length: retries + 1 }, () => ({ model }))),
  );
  return bestOf(repeats, fold);
};

const fixedLadder: RunBaseline = (fold) =>
  bestFixedLadders(pick(fold.rows, fold.training), [...countsOf(fold).keys()], fold.premium, RUN_COST_WEIGHTS).map(
    (ladder) => climb(ladder, fold.test, fold),
  );

/** Picks one model from the task's text, by ridge regression of each model's success and cost. */
const promptRouter: RunBaseline = (fold) => {
  const { rows, features, training, test, premium } = fold;
  const [models, unit] = [[...countsOf(fold).keys()], meanCostOf(pick(rows, training), premium)];
  const targets = models.flatMap((model) => {
    const outcomes = climb([{ model }], training, fold);
    return [outcomes.map(({ success }) => success), outcomes.map(({ costUsd }) => costUsd / unit)];
  });
  const folds = groupedFolds(
    pick(rows, training).map(({ group }) => group),
    INNER_FOLDS,
    createRandom(1),
  );
  const fits = fitRidge(pick(features, training), targets, SURFACE_SIZE, folds);
  const forecasts = test.map((row) => fits.map(({ all }) => estimate(all, features[row]!)));
  return RUN_COST_WEIGHTS.map((weight) =>
    forecasts.flatMap((forecast, place) => {
      const best = argmax(models.map((_, model) => forecast[2 * model]! - weight * forecast[2 * model + 1]!));
      return climb([{ model: models[best]! }], [test[place]!], fold);
    }),
  );
};

export const RUN_BASELINES = { singleModel, fixedLadder, retry, promptRouter };
