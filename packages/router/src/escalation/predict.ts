import { dot, logit, sigmoid } from '@daa/stats/maths';
import type { Tally } from '../belief/tally.ts';
import type { Forecast } from '../forecast/predict.ts';

/** Logistic models of the premium answer where the leader is wrong and where it is right, and a linear one of its cost. */
export interface EscalationModel {
  rescues: number[];
  confirms: number[];
  cost: number[];
}

/** What asking the premium model now would bring. */
export interface Escalation {
  /** The chance that the leader is wrong and the premium answer would be right. */
  rescued: number;
  /** The chance of the reverse. */
  spoiled: number;
  /** Relative to the premium model's mean cost. */
  cost: number;
}

export const CORE_ESCALATION_FEATURES = 2;
const CONFIDENCE_MARGIN = 0.005;
/** However short the cheap answers, the premium one is never expected to cost less than this share of its forecast. */
const LEAST_COST_FACTOR = 0.2;

export function escalationFeatures(
  { confidence, rivalConfidence, dissent, votes, excessLength, rejected, divergence }: Tally,
  forecast: Forecast,
): number[] {
  const premium = logit(forecast.models[0]!.correct);
  const answered = Number(votes > 0);
  return [
    1,
    premium,
    answered,
    answered * premium,
    answered * logit(confidence, CONFIDENCE_MARGIN),
    answered * logit(forecast.rescue),
    logit(forecast.rescue),
    logit(forecast.models[1]?.correct ?? 0),
    forecast.ease,
    answered * forecast.ease,
    forecast.agreeing,
    Math.log1p(votes),
    dissent,
    rivalConfidence,
    excessLength,
    Math.log1p(rejected),
    (1 - answered) * rejected,
    divergence,
  ];
}

/** For the ratio of the premium answer's cost to its forecast. */
export function costFeatures({ confidence, votes, excessLength }: Tally, forecast: Forecast): number[] {
  const surprise = votes > 0 ? sigmoid(forecast.ease) - confidence : 0;
  return [1, Math.log(forecast.models[0]!.cost), excessLength, excessLength ** 2, surprise, Number(votes > 0)];
}

export function escalationOf(model: EscalationModel, tally: Tally, forecast: Forecast): Escalation {
  const features = escalationFeatures(tally, forecast);
  const costFactor = Math.max(dot(model.cost, costFeatures(tally, forecast)), LEAST_COST_FACTOR);
  return {
    rescued: (1 - tally.confidence) * sigmoid(dot(model.rescues, features)),
    spoiled: tally.confidence * sigmoid(-dot(model.confirms, features)),
    cost: costFactor * forecast.models[0]!.cost,
  };
}
