import { bestOf, networkInput, type Choice, type Plan } from '@daa/router/fit';
import type { Env } from '@daa/spec';
import type { Case } from './evidence.ts';
import { choiceAt, probeGain } from './planner.ts';
import { nodeOf } from './walk.ts';

/** Gains are a few hundredths of a right answer, and smaller where cost counts for less. PPO learns best near 1. */
const REWARD_SCALE = 3;

/**
 * One episode is one training question under one of the plans. A reward is what an action gained beyond what the plan
 * expected, so the sum of rewards ranks policies as their true returns do, with far less noise.
 */
export function planEnv(cases: readonly Case[], plans: readonly Plan[]): Env {
  let entry = cases[0]!;
  const choiceOf = (plan: Plan, asked: number): Choice => choiceAt(plan, nodeOf(plan, asked), entry);
  let choice = choiceOf(plans[0]!, 0);
  const expected = ({ gains }: Choice): number => gains[bestOf(gains)]!;
  const { features, mask } = networkInput(choice);
  return {
    featureCount: features.length,
    actionCount: mask.length,
    reset(random) {
      entry = cases[random.integer(cases.length)]!;
      choice = choiceOf(plans[random.integer(plans.length)]!, 0);
      return networkInput(choice);
    },
    step(action) {
      const { plan, node, gains } = choice;
      const before = expected(choice);
      const terminated = action === 0 || action === plan.seats.length;
      if (!terminated) choice = choiceOf(plan, node.asked | (1 << action));
      const gain = terminated
        ? gains[action]!
        : probeGain(entry, node.asked, action, plan.costWeight) + expected(choice);
      const reward = (REWARD_SCALE * (gain - before)) / Math.sqrt(plan.costWeight);
      return { ...networkInput(choice), reward, terminated, truncated: false };
    },
  };
}
