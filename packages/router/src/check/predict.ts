import { sigmoid } from '@daa/stats/maths';

/** What the user's verifier can tell of a cheap answer. */
export interface CheckModel {
  /** The share of wrong answers that it fails. */
  catches: number;
  /** The share of right answers that it fails. */
  falseAlarms: number;
  /** Of one check, relative to the premium model's mean cost. */
  cost: number;
  /** Turns an answer's score into its score once it has passed. */
  passed: { intercept: number; slope: number };
}

/** Every setting of a ladder shares its evidence, so checks are priced at one cost weight, from the middle. */
const COST_WEIGHT = 0.15;
/** A check that bills nothing still takes time. */
const LEAST_GAIN = 0.002;

/** Whether the wrong answers that a check would stop outweigh the right ones, and its cost. */
export function isWorthChecking({ catches, falseAlarms, cost }: CheckModel, score: number): boolean {
  const right = sigmoid(score);
  return (1 - right) * catches - right * falseAlarms > COST_WEIGHT * cost + LEAST_GAIN;
}

export function scoreAfterPass({ passed }: CheckModel, score: number): number {
  return passed.intercept + passed.slope * score;
}
