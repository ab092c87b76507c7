import { dot, sigmoid } from '@daa/router/fit';
import { addOuter, addScaled, rounded, solverFor, sumOfMatrices, zeros } from './linear.ts';

export interface Example {
  /** The first is the constant 1. */
  features: number[];
  /** 1 or 0, or the share of several samples that were right. */
  correct: number;
  fold: number;
  weight: number;
}

/** A model fitted to all the examples, and one for each fold that was fitted without it. */
export interface CrossFit {
  weights: number[];
  without: number[][];
}

export const FOLDS = 5;

/** From the simplest model to the richest, in units of one example's weight on a feature of variance 1. */
const PENALTIES = [3000, 600, 120, 25, 5, 1];
const CORE_PENALTY = 1;
const LEAST_VARIANCE = 0.05;
const MAX_NEWTON_STEPS = 12;
const SETTLED = 0.5;

interface Slope {
  gradient: number[];
  curvature: Float64Array;
}

function slopesByFold(examples: readonly Example[], weights: number[]): Slope[] {
  const size = weights.length;
  const slopes = Array.from({ length: FOLDS }, () => ({
    gradient: zeros(size),
    curvature: new Float64Array(size * size),
  }));
  for (const { features, correct, fold, weight } of examples) {
    const probability = sigmoid(dot(weights, features));
    addScaled(slopes[fold]!.gradient, features, weight * (correct - probability));
    addOuter(slopes[fold]!.curvature, features, weight * probability * (1 - probability));
  }
  return slopes;
}

function newtonStep(
  weights: number[],
  slopes: readonly Slope[],
  penalties: number[],
): { next: number[]; gain: number } {
  const gradient = weights.map((weight, index) => -penalties[index]! * weight);
  for (const slope of slopes) addScaled(gradient, slope.gradient, 1);
  const step = solverFor(sumOfMatrices(slopes.map(({ curvature }) => curvature)), penalties)(gradient);
  return { next: weights.map((weight, index) => weight + step[index]!), gain: dot(step, gradient) / 2 };
}

export function logLoss(examples: readonly Example[], logOddsOf: (index: number) => number): number {
  return examples.reduce((loss, { correct, weight }, index) => {
    const logOdds = logOddsOf(index);
    return loss + weight * (Math.log1p(Math.exp(logOdds)) - correct * logOdds);
  }, 0);
}

function variancesOf(examples: readonly Example[], size: number): number[] {
  const sums = zeros(size);
  const squares = zeros(size);
  for (const { features } of examples) {
    addScaled(sums, features, 1 / examples.length);
    for (let index = 0; index < size; index++) squares[index]! += features[index]! ** 2 / examples.length;
  }
  return sums.map((mean, index) => Math.max(squares[index]! - mean * mean, LEAST_VARIANCE));
}

/**
 * Ridge-penalised logistic regression, whose penalty on all but the first `coreSize` features is chosen by
 * cross-validation. Each fold's model is one Newton step from the full one, which makes validation almost free.
 */
export function fitLogistic(examples: readonly Example[], size: number, coreSize: number): CrossFit {
  const variances = variancesOf(examples, size);
  let weights = zeros(size);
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
    const loss = logLoss(examples, (index) => dot(without[examples[index]!.fold]!, examples[index]!.features));

    if (best && !(loss < best.loss)) break;
    best = { weights: rounded(step.next), without, loss };
  }
  return best!;
}
