import {
  CORE_PREMIUM_FEATURES,
  costFeatures,
  premiumFeatures,
  type Forecast,
  type PremiumModel,
  type Standing,
} from '@daa/router/fit';
import type { Attempt } from '../dataset/dataset.ts';
import { fitLogistic, FOLDS, type Example } from './logistic.ts';
import { addExample, newRegression, solveRegression } from './regression.ts';

/** A point at which the premium model could be asked. */
export interface Juncture {
  standing: Standing;
  forecast: Forecast;
  leaderIsRight: boolean;
  /** Every recorded premium answer to the question. */
  samples: readonly Attempt[];
  fold: number;
  weight: number;
}

/** Learns when the premium model mends a wrong answer or spoils a right one, and what it then costs. */
export function fitPremiumModel(
  junctures: readonly Juncture[],
  costUnit: number,
): { all: PremiumModel; without: PremiumModel[] } {
  const afterWrong: Example[] = [];
  const afterRight: Example[] = [];
  const costs = newRegression();
  let size = 0;
  for (const { standing, forecast, leaderIsRight, samples, fold, weight } of junctures) {
    const features = premiumFeatures(standing, forecast);
    size = features.length;
    const correct = samples.filter((sample) => sample.correct).length / samples.length;
    (leaderIsRight ? afterRight : afterWrong).push({ features, correct, fold, weight });
    const expected = forecast.models[0]!.cost;
    const cost = samples.reduce((sum, { costUsd }) => sum + costUsd, 0) / samples.length / costUnit;
    addExample(costs, costFeatures(standing, forecast), cost / expected, expected);
  }
  const rescues = fitLogistic(afterWrong, size, CORE_PREMIUM_FEATURES);
  const confirms = fitLogistic(afterRight, size, CORE_PREMIUM_FEATURES);
  const cost = solveRegression(costs);
  return {
    all: { rescues: rescues.weights, confirms: confirms.weights, cost },
    without: Array.from({ length: FOLDS }, (_, fold) => ({
      rescues: rescues.without[fold]!,
      confirms: confirms.without[fold]!,
      cost,
    })),
  };
}
