import { INNER_FOLDS, innerGroupsOf, type Row } from '@daa/router/fit';
import { createRandom } from '@daa/spec';
import { estimate, fitRidge, groupedFolds } from '@daa/stats';
import { attemptOf, forEachCostWeight, PREMIUM, scoreOfModel, type Baseline, type Score } from './router.ts';

const SURFACE_SIZE = 2;

/**
 * Picks one model from the prompt alone. Each model's accuracy and cost are regressed on the whole embedding that DAA's
 * encoder gives, with the penalty chosen by inner cross-validation.
 */
export const promptRouter: Baseline = ({ models }, training, split) => {
  const costUnit = scoreOfModel(training, PREMIUM).costUsd || 1;
  const targets = models.flatMap((_, model) => [
    training.map((row) => Number(attemptOf(row, model).correct)),
    training.map((row) => attemptOf(row, model).costUsd / costUnit),
  ]);
  const folds = groupedFolds(innerGroupsOf(training, split), INNER_FOLDS, createRandom(1));
  const fits = fitRidge(training.map(featuresOf), targets, SURFACE_SIZE, folds);

  const forecasts = new Map<Row, (Score & { model: number })[]>();
  function forecast(row: Row): (Score & { model: number })[] {
    const features = featuresOf(row);
    return models.map((_, model) => ({
      model,
      accuracy: estimate(fits[2 * model]!.all, features),
      costUsd: estimate(fits[2 * model + 1]!.all, features) * costUnit,
    }));
  }
  return forEachCostWeight(training, (choose) => (row) => {
    if (!forecasts.has(row)) forecasts.set(row, forecast(row));
    return attemptOf(row, choose(forecasts.get(row)!).model);
  });
};

function featuresOf({ encoding, trace }: Row): number[] {
  return [encoding.complexity, Math.log1p(trace.task.length), ...encoding.embedding];
}
