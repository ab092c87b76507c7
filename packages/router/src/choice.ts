import type { Network } from '@daa/policy-ppo';
import type { EnvObservation } from '@daa/spec';
import type { Forecast } from './forecast.ts';
import { bestOf, clamp, logit } from './maths.ts';
import type { Plan, PlanNode } from './plan.ts';
import type { Situation } from './situation.ts';

/** A decision about to be made. */
export interface Choice {
  plan: Plan;
  node: PlanNode;
  situation: Situation;
  forecast: Forecast;
  /** The plan's gain for each action, and -Infinity for one that is masked. */
  gains: number[];
}

/** The regret, as a share of the cost weight, beyond which actions look equally bad to a network. */
const REGRET_SCALE = 0.25;
/** Brings logarithms and log-odds to about 1. */
const LOG_SCALE = 4;

/** What a network sees. It includes the plan's own advice, so that PPO has only to learn where that is wrong. */
export function networkInput({ plan, node, situation, forecast, gains }: Choice): Required<EnvObservation> {
  const best = Math.max(...gains);
  const features = [
    ...gains.map((gain) => 1 - Math.sqrt(clamp((best - gain) / (REGRET_SCALE * plan.costWeight), 0, 1))),
    ...plan.seats.map((_, seat) => (node.asked >> seat) & 1),
    Math.log(plan.costWeight) / LOG_SCALE,
    logit(situation.confidence) / LOG_SCALE,
    situation.rivalConfidence,
    situation.dissent,
    forecast.ease / LOG_SCALE,
    forecast.agreeing,
    forecast.models[0]!.correct,
    Math.log(forecast.models[0]!.cost),
  ];
  return { features: Float32Array.from(features), mask: Uint8Array.from(gains, (gain) => Number(gain > -Infinity)) };
}

export function chooseAction(choice: Choice, network?: Network): number {
  if (!network) return bestOf(choice.gains);
  const { features, mask } = networkInput(choice);
  return network.act(features, mask);
}
