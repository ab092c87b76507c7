import { dot, logit } from '@daa/stats/maths';
import type { AnswerView } from '../features/observe.ts';
import { tokenScore } from '../features/tokens.ts';
import type { Forecast } from '../forecast/predict.ts';

/** A logistic model of whether an answer is right, judged alone. */
export interface Scorer {
  weights: number[];
  /** Empty where the tokens did not validate. */
  tokenWeights: number[];
}

/** How many features, at the start of the list, are always worth their weights. The rest are shrunk harder. */
export const CORE_SCORE_FEATURES = 4;

export function scoreFeatures(view: AnswerView, model: number, forecast: Forecast): number[] {
  const { correct, logLength } = forecast.models[model]!;
  const excessLength = view.logLength - logLength;
  const features = [1, logit(correct), forecast.ease, excessLength, Math.abs(excessLength), ...view.features];
  for (let other = 0; other < forecast.models.length; other++) features.push(Number(other === model));
  return features;
}

/** The log-odds that an answer is right. */
export function scoreOf(scorer: Scorer, view: AnswerView, model: number, forecast: Forecast): number {
  return dot(scorer.weights, scoreFeatures(view, model, forecast)) + tokenScore(scorer.tokenWeights, view.tokens);
}
