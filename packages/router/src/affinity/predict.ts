import { likeness } from '@daa/diversity';
import { dot, sigmoid } from '@daa/stats/maths';
import type { AnswerView } from '../features/observe.ts';
import { similarity } from '../features/sketch.ts';

/** What the likeness of two answers is worth. */
export interface AffinityModel {
  /** The names of the likeness signals that it reads. With no weights, only answers that are the same agree. */
  signals: string[];
  weights: number[];
}

export const NO_AFFINITY: AffinityModel = { signals: [], weights: [] };

/** For two answers that are not the same. A signal that does not apply to both has no value. */
export function affinityFeatures(values: readonly (number | undefined)[], nearness: number): number[] {
  const features = [1, nearness];
  for (const value of values) {
    if (value === undefined) features.push(0, 0, 0, 0);
    else features.push(1, value, Math.sqrt(value), Number(value === 1));
  }
  return features;
}

export function pairFeatures(first: AnswerView, second: AnswerView): number[] {
  return affinityFeatures(
    likeness(first.signals, first.profile(), second.profile()),
    similarity(first.sketch, second.sketch),
  );
}

/** The chance that one of two answers is right if the other is. It is how far they count as agreeing. */
export function affinityOf({ signals, weights }: AffinityModel, first: AnswerView, second: AnswerView): number {
  if (weights.length === 0) return 0;
  if (signals.length !== first.signals.length || signals.some((name, place) => first.signals[place]!.name !== name))
    throw new Error(`it was trained with the likeness signals ${signals.join(', ')}`);
  return sigmoid(dot(weights, pairFeatures(first, second)));
}
