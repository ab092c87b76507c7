import { clamp, estimate, logit, type Estimator } from '@daa/stats/maths';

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

/** Keeps the logarithm of a free model's cost finite. */
export const LEAST_COST = 1e-6;
const LEAST_SHARE = 0.05;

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
