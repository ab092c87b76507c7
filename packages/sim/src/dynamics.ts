import { ACTIONS, EPISODE_STEPS, type SimSettings } from './settings.ts';

/** An injected error is uniform from 0 to this. */
export const MAX_INJECTED_ERROR = 0.3;

/** By action, per unit of complexity. The last is for a verification that cannot retry. */
const INJECTION_RATES = [0.1, 0.6, 0.3, 0.6];
const AMPLIFICATION_PER_COMPLEXITY = 0.72;

const RECOVERY_STRENGTH = 1.2;
const RECOVERY_DRAG = 2;
const APPROVED_ERROR = 0.1;
const MAX_RETRIES = 3;

/** An error can reach 10,000, whose penalty would overflow. */
const MAX_PENALTY_EXPONENT = 5;

export function amplificationFactor(complexity: number): number {
  return 1 + AMPLIFICATION_PER_COMPLEXITY * complexity;
}

export function injectionChance(action: number, complexity: number): number {
  return INJECTION_RATES[action]! * complexity;
}

/** Whether the action runs the retry loop, in place of amplifying the error and perhaps adding to it. */
export function recovers(action: number, { without }: SimSettings): boolean {
  return action === ACTIONS.verify && without !== 'retry';
}

/** The error that the retry loop leaves. */
export function recoveredError(error: number, complexity: number): number {
  const recovery = RECOVERY_STRENGTH / (1 + RECOVERY_DRAG * complexity);
  let remaining = error;
  for (let retry = 0; retry < MAX_RETRIES; retry++) {
    remaining = Math.max(0, remaining - recovery);
    if (remaining < APPROVED_ERROR) break;
  }
  return remaining;
}

export function accuracyAt(error: number): number {
  return Math.exp(-error);
}

/** A step's reward is `qualityReward` of the error after it, less the `costPenalty` of its action. */
export function qualityReward(error: number, { errorPenalty, penaltyGrowth }: SimSettings): number {
  return accuracyAt(error) - errorPenalty * Math.exp(Math.min(penaltyGrowth * error, MAX_PENALTY_EXPONENT));
}

export function costPenalty(action: number, { costs, costWeight }: SimSettings): number {
  return costWeight * Math.log(costs[action]!);
}

/** The paper's Proposition 1: the expected error after an episode of one action that never verifies. */
export function expectedFinalError(action: number, complexity: number): number {
  const factor = amplificationFactor(complexity);
  const meanInjection = (injectionChance(action, complexity) * MAX_INJECTED_ERROR) / 2;
  return (meanInjection * (factor ** EPISODE_STEPS - 1)) / (factor - 1);
}
