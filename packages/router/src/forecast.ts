import { clamp, dot, logit } from './maths.ts';

/** A linear estimate from the task's features. It never leaves the range that it had in training. */
export interface Estimator {
  weights: number[];
  bias: number;
  least: number;
  most: number;
}

export interface Forecaster {
  /** Shares of the pool's answers, and of its pairs of answers. */
  pool: Record<(typeof POOL_MEASURES)[number], Estimator>;
  models: Record<(typeof MODEL_MEASURES)[number], Estimator>[];
}

export const POOL_MEASURES = ['correct', 'agreeing', 'agreeingButWrong', 'differingButRight', 'rescued'] as const;
/** `logCost` is relative to the premium model's mean cost. */
export const MODEL_MEASURES = ['correct', 'logCost', 'logLength'] as const;

/** What the task alone suggests, before any model is asked. */
export interface Forecast {
  /** The log-odds that an answer is right: any, one that another agrees with, and one that another differs from. */
  ease: number;
  easeIfAgreed: number;
  easeIfDisputed: number;
  agreeing: number;
  /** The probability that the premium answer is right where another is wrong. */
  rescue: number;
  models: { correct: number; cost: number; logLength: number }[];
}

const LEAST_SHARE = 0.05;

export function estimate({ weights, bias, least, most }: Estimator, task: readonly number[]): number {
  return clamp(bias + dot(weights, task), least, most);
}

export function forecastOf({ pool, models }: Forecaster, task: readonly number[]): Forecast {
  const agreeing = clamp(estimate(pool.agreeing, task), LEAST_SHARE, 1 - LEAST_SHARE);
  return {
    ease: logit(estimate(pool.correct, task)),
    easeIfAgreed: -logit(estimate(pool.agreeingButWrong, task) / agreeing),
    easeIfDisputed: logit(estimate(pool.differingButRight, task) / (1 - agreeing)),
    agreeing,
    rescue: estimate(pool.rescued, task) / Math.max(1 - estimate(pool.correct, task), LEAST_SHARE),
    models: models.map((model) => ({
      correct: clamp(estimate(model.correct, task), 0, 1),
      cost: Math.exp(estimate(model.logCost, task)),
      logLength: estimate(model.logLength, task),
    })),
  };
}
