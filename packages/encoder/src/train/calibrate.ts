import { plattScaling } from '@daa/stats';
import { HEADS } from '../network.ts';
import { logitsOf, type Learner } from './learners.ts';
import type { Sequence } from './sequences.ts';

/** Rescales each head in place, so that its probabilities match the rates in `sequences`. */
export function calibrate(learner: Learner, sequences: readonly Sequence[]): void {
  const points = sequences.flatMap((sequence) =>
    logitsOf(learner, sequence).map((logit, index) => ({ ...sequence.targets[index]!, logit })),
  );
  for (const head of HEADS) {
    const { slope, intercept } = plattScaling(points.filter((point) => point.head === head));
    const weights = learner.parameters[head];
    weights.set(weights.map((weight) => weight * slope));
    weights[weights.length - 1]! += intercept;
  }
}
