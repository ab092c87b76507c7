import { addOuter, addScaled, rounded, solve, sumOfMatrices } from './linear.ts';
import { dot, sigmoid, zeros } from './maths.ts';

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

/** From the simplest model to the richest, in units of one example's weight on a feature of variance 1. */
const PENALTIES = [3000, 600, 120, 25, 5, 1];
const CORE_PENALTY = 1;
const LEAST_VARIANCE = 0.05;
const MAX_NEWTON_STEPS = 12;
const SETTLED = 0.5;
const PLATT = { steps: 50, longestStep: 0.5 };

interface Slope {
  gradient: number[];
  curvature: Float64Array;
}

function slopesByFold(examples: readonly Example[], weights: number[], foldCount: number): Slope[] {
  const size = weights.length;
  const slopes = Array.from({ length: foldCount }, () => ({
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
  prior: readonly number[] = [],
): { next: number[]; gain: number } {
  const gradient = weights.map((weight, index) => penalties[index]! * ((prior[index] ?? 0) - weight));
  for (const slope of slopes) addScaled(gradient, slope.gradient, 1);
  const step = solve(sumOfMatrices(slopes.map(({ curvature }) => curvature)), penalties, [gradient])[0]!;
  return { next: weights.map((weight, index) => weight + step[index]!), gain: dot(step, gradient) / 2 };
}

export function crossEntropy(logOdds: number, label: number): number {
  return Math.max(logOdds, 0) - logOdds * label + Math.log1p(Math.exp(-Math.abs(logOdds)));
}

export function logLoss(examples: readonly Example[], logOddsOf: (index: number) => number): number {
  return examples.reduce(
    (loss, { correct, weight }, index) => loss + weight * crossEntropy(logOddsOf(index), correct),
    0,
  );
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
export function fitLogistic(examples: readonly Example[], size: number, coreSize: number, foldCount: number): CrossFit {
  const variances = variancesOf(examples, size);
  let weights = zeros(size);
  let slopes = slopesByFold(examples, weights, foldCount);
  let best: (CrossFit & { loss: number }) | undefined;
  for (const penalty of PENALTIES) {
    const penalties = variances.map((variance, index) => variance * (index < coreSize ? CORE_PENALTY : penalty));
    let step = newtonStep(weights, slopes, penalties);
    for (let steps = 0; steps < MAX_NEWTON_STEPS && step.gain > SETTLED; steps++) {
      weights = step.next;
      slopes = slopesByFold(examples, weights, foldCount);
      step = newtonStep(weights, slopes, penalties);
    }
    const without = slopes.map((_, fold) => newtonStep(weights, slopes.toSpliced(fold, 1), penalties).next);
    const loss = logLoss(examples, (index) => dot(without[examples[index]!.fold]!, examples[index]!.features));

    if (best && !(loss < best.loss)) break;
    best = { weights: rounded(step.next), without, loss };
  }
  return best!;
}

/**
 * Platt scaling: the slope and intercept that turn logits into calibrated ones. A pull towards no change, worth about
 * one example, keeps a small or separable sample from running away.
 */
export function plattScaling(points: readonly { logit: number; label: number; weight: number }[]): {
  slope: number;
  intercept: number;
} {
  const examples = points.map(({ logit, label, weight }) => ({
    features: [1, logit],
    correct: label,
    weight,
    fold: 0,
  }));
  const unchanged = [0, 1];
  const weights = [...unchanged];
  for (let steps = 0; steps < PLATT.steps; steps++) {
    const { next } = newtonStep(weights, slopesByFold(examples, weights, 1), [1, 1], unchanged);
    const step = next.map((weight, index) => weight - weights[index]!);
    addScaled(weights, step, Math.min(1, PLATT.longestStep / Math.hypot(...step)));
  }
  return { intercept: weights[0]!, slope: weights[1]! };
}
