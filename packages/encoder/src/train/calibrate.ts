import { HEADS } from '../network.ts';
import { sigmoid } from '../vectors.ts';
import { logitsOf, type Learner } from './learners.ts';
import type { Sequence } from './sequences.ts';

const ITERATIONS = 50;
/** A pull towards no change, worth about one example, which keeps a small or separable sample from running away. */
const PRIOR = 1;
const MAX_MOVE = 0.5;

/** Platt scaling, by Newton's method: the slope and intercept that turn logits into calibrated ones. */
export function plattScaling(points: readonly { logit: number; label: number; weight: number }[]): {
  slope: number;
  intercept: number;
} {
  let [slope, intercept] = [1, 0];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const gradient = { slope: PRIOR * (slope - 1), intercept: PRIOR * intercept };
    const curvature = { slope: PRIOR, intercept: PRIOR, mixed: 0 };
    for (const { logit, label, weight } of points) {
      const probability = sigmoid(slope * logit + intercept);
      const [error, spread] = [weight * (probability - label), weight * probability * (1 - probability)];
      gradient.slope += error * logit;
      gradient.intercept += error;
      curvature.slope += spread * logit * logit;
      curvature.mixed += spread * logit;
      curvature.intercept += spread;
    }
    const determinant = curvature.slope * curvature.intercept - curvature.mixed ** 2;
    const slopeMove = (curvature.intercept * gradient.slope - curvature.mixed * gradient.intercept) / determinant;
    const interceptMove = (curvature.slope * gradient.intercept - curvature.mixed * gradient.slope) / determinant;
    const damping = Math.min(1, MAX_MOVE / Math.hypot(slopeMove, interceptMove));
    slope -= damping * slopeMove;
    intercept -= damping * interceptMove;
  }
  return { slope, intercept };
}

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
