import type { EnvObservation } from '@daa/spec';
import { clamp, logit } from '@daa/stats/maths';
import type { Situation } from '../plan/situation.ts';

/** The regret, as a share of the cost weight, beyond which actions look equally bad to a network. */
const REGRET_SCALE = 0.25;
/** Brings logarithms and log-odds to about 1. */
const LOG_SCALE = 4;

/** What a network sees. It includes the plan's own gains, so that PPO has only to learn where they are wrong. */
export function networkInput(
  { members, asked, tally, forecast }: Situation,
  gains: readonly number[],
  costWeight: number,
): Required<EnvObservation> {
  const best = Math.max(...gains);
  const features = gains.map((gain) => 1 - Math.sqrt(clamp((best - gain) / (REGRET_SCALE * costWeight), 0, 1)));
  for (const member of members.keys()) features.push((asked >> member) & 1);
  features.push(
    Math.log(costWeight) / LOG_SCALE,
    logit(tally.confidence) / LOG_SCALE,
    tally.rivalConfidence,
    tally.dissent,
    forecast.ease / LOG_SCALE,
    forecast.agreeing,
    forecast.models[0]!.correct,
    Math.log(forecast.models[0]!.cost),
  );
  return { features: new Float32Array(features), mask: new Uint8Array(gains.map((gain) => Number(gain > -Infinity))) };
}
