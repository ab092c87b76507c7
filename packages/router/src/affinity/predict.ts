import { dot, sigmoid } from '@daa/stats/maths';
import type { AnswerView } from '../features/observe.ts';
import { similarity } from '../features/sketch.ts';

export const CORE_AFFINITY_FEATURES = 1;

/** For two answers that are not the same. */
export function affinityFeatures(first: AnswerView, second: AnswerView): number[] {
  return [1, similarity(first.sketch, second.sketch)];
}

/** The chance that one of two answers is right if the other is. It is how far they count as agreeing: 0 with no weights. */
export function affinityOf(weights: readonly number[], first: AnswerView, second: AnswerView): number {
  return weights.length === 0 ? 0 : sigmoid(dot(weights, affinityFeatures(first, second)));
}
