import { clamp } from '@daa/stats/maths';
import { spentUsd, type RunDecision, type RunState } from './state.ts';

/** Something that the policy may do next, with the planner's value for it. */
export interface RunOption {
  decision: RunDecision;
  value: number;
  /** The mean cost of its attempt, as a share of the premium model's. */
  costShare: number;
}

/** Ending the run, and the three models that the planner values most. */
export const OPTION_COUNT = 4;
const CONTEXT_COUNT = 8;
export const FEATURE_COUNT = 2 * OPTION_COUNT + CONTEXT_COUNT;

/** An option that trails the best by this much has a feature of -1. */
const VALUE_UNIT = 0.05;

interface Context {
  costWeight: number;
  premiumCostUsd: number;
  /** The chance that the best pass so far is good. */
  heldChance: number;
}

/** The network's input. It starts with how far each option trails the best, which is all that the planner goes by. */
export function featuresOf(
  options: readonly (RunOption | undefined)[],
  { attempts, taskLength = 0 }: RunState,
  { costWeight, premiumCostUsd, heldChance }: Context,
): Float32Array {
  const best = Math.max(...options.map((option) => option?.value ?? -Infinity));
  const last = attempts.at(-1);
  const shareOf = (costUsd: number): number => Math.sqrt(Math.min(costUsd / premiumCostUsd, 4));
  return Float32Array.from([
    ...options.map((option) => clamp(((option?.value ?? -Infinity) - best) / VALUE_UNIT, -2, 0)),
    ...options.map((option) => Math.min(1, costWeight * (option?.costShare ?? 0))),
    costWeight / (1 + costWeight),
    Math.log1p(taskLength) / 10,
    attempts.length / 4,
    shareOf(spentUsd(attempts)),
    shareOf(last?.costUsd ?? 0),
    Math.log1p(last?.steps ?? 0) / 4,
    Number(last?.passed ?? false),
    heldChance,
  ]);
}
