import type { Env, EnvObservation } from '@daa/spec';
import { costOfAsking, follow, openGains, type TrainingCase } from '../fit/cases.ts';
import type { LookaheadPlan } from '../lookahead/predict.ts';
import { acceptAction, ESCALATE } from '../plan/situation.ts';
import { networkInput } from './predict.ts';

export function observationAt(plan: LookaheadPlan, entry: TrainingCase, asked: number): Required<EnvObservation> {
  return networkInput(entry.stages[asked]!, openGains(plan, entry, asked), plan.costWeight);
}

/**
 * One episode is one training question under one of the plans. Its rewards add up to the recorded grade of the answer
 * that was taken, less the recorded cost of every call. The plan's own result on that question is taken off, which
 * changes no ranking of policies and cancels the luck of the draw.
 */
export function recordingEnv(cases: readonly TrainingCase[], plans: readonly LookaheadPlan[]): Env {
  let [entry, plan, asked, expected] = [cases[0]!, plans[0]!, 0, 0];
  const { features, mask } = observationAt(plan, entry, 0);
  return {
    featureCount: features.length,
    actionCount: mask.length,
    reset(random) {
      [entry, plan, asked] = [cases[random.integer(cases.length)]!, plans[random.integer(plans.length)]!, 0];
      expected = follow(entry, plan).reward;
      return observationAt(plan, entry, 0);
    },
    step(action) {
      const terminated = action === ESCALATE || action === acceptAction(entry.stages[0]!);
      const { reward: reached } = follow(entry, plan, { asked, action });
      const reward = reached - expected;
      if (!terminated)
        [asked, expected] = [asked | (1 << action), reached + plan.costWeight * costOfAsking(entry, asked, action)];
      return { ...observationAt(plan, entry, asked), reward, terminated, truncated: false };
    },
  };
}
