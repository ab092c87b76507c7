import { dot, sigmoid } from '@daa/engine/learning';
import { addOuter, addScaled, rounded, solverFor } from './linear.ts';

export interface Example {
  /** The first is the constant 1. */
  features: number[];
  correct: boolean;
  fold: number;
  weight: number;
}

/** A model fitted to all the examples, and one for each fold that was fitted without it. */
export interface CrossFit {
  weights: number[];
  without: Float64Array[];
}

export const FOLDS = 5;

/** From the simplest model to the richest, in units of one example's weight on a feature of variance 1. */
const PENALTIES = [3000, 600, 120, 25, 5];
const CORE_PENALTY = 1;
const LEAST_VARIANCE = 0.05;
const MAX_NEWTON_STEPS = 12;
const SETTLED = 0.5;

interface Slope {
  gradient: Float64Array;
  curvature: Float64Array;
}

function slopesByFold(examples: readonly Example[], weights: Float64Array): Slope[] {
  const size = weights.length;
  const slopes = Array.from({ length: FOLDS }, () => ({
    gradient: new Float64Array(size),
    curvature: new Float64Array(size * size),
  }));
  for (const { features, correct, fold, weight } of examples) {
    const probability = sigmoid(dot(weights, features));
    addScaled(slopes[fold]!.gradient, features, weight * (Number(correct) - probability));
    addOuter(slopes[fold]!.curvature, features, weight * probability * (1 - probability));
  }
  return slopes;
}

function newtonStep(
  weights: Float64Array,
  slopes: readonly Slope[],
  penalties: number[],
): { next: Float64Array; gain: number } {
  const gradient = weights.map((weight, index) => -penalties[index]! * weight);
  const curvature = new Float64Array(weights.length ** 2);
  for (const slope of slopes) {
    addScaled(gradient, slope.gradient, 1);
    addScaled(curvature, slope.curvature, 1);
  }
  const step = solverFor(curvature, (index) => penalties[index]!)(gradient);
  return { next: weights.map((weight, index) => weight + step[index]!), gain: dot(step, gradient) / 2 };
}

function variancesOf(examples: readonly Example[], size: number): number[] {
  const sums = new Float64Array(size);
  const squares = new Float64Array(size);
  for (const { features } of examples) {
    addScaled(sums, features, 1 / examples.length);
    for (let index = 0; index < size; index++) squares[index]! += features[index]! ** 2 / examples.length;
  }
  return Array.from(sums, (mean, index) => Math.max(squares[index]! - mean * mean, LEAST_VARIANCE));
}

/**
 * Ridge-penalised logistic regression, whose penalty on all but the first `coreSize` features is chosen by
 * cross-validation. Each fold's model is one Newton step from the full one, which makes validation almost free.
 */
export function fitLogistic(examples: readonly Example[], size: number, coreSize: number): CrossFit {
  const variances = variancesOf(examples, size);
  let weights: Float64Array = new Float64Array(size);
  let slopes = slopesByFold(examples, weights);
  let best: (CrossFit & { loss: number }) | undefined;
  for (const penalty of PENALTIES) {
    const penalties = variances.map((variance, index) => variance * (index < coreSize ? CORE_PENALTY : penalty));
    let step = newtonStep(weights, slopes, penalties);
    for (let steps = 0; steps < MAX_NEWTON_STEPS && step.gain > SETTLED; steps++) {
      weights = step.next;
      slopes = slopesByFold(examples, weights);
      step = newtonStep(weights, slopes, penalties);
    }
    const without = slopes.map((_, fold) => newtonStep(weights, slopes.toSpliced(fold, 1), penalties).next);
    let loss = 0;
    for (const { features, correct, fold, weight } of examples)
      loss -= weight * Math.log(sigmoid(dot(without[fold]!, features) * (correct ? 1 : -1)));
    if (best && !(loss < best.loss)) break;
    best = { weights: rounded(step.next), without, loss };
  }
  return best!;
}
