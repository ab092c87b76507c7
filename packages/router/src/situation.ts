import { spokesmanOf, type Vote } from './belief.ts';
import type { Forecast } from './forecast.ts';
import { bestOf, clamp, dot, logit, sigmoid } from './maths.ts';

/** The evidence so far, boiled down to what the next decision turns on. */
export interface Standing {
  /** The index of the vote most likely to be right, or -1 when there is none. */
  leader: number;
  /** The probability that it is right. */
  confidence: number;
  /** The probability that the best answer which differs from it is right. */
  rivalConfidence: number;
  /** The share of the other votes that differ from it. */
  dissent: number;
  votes: number;
  /** How much longer than forecast the answers were, as a logarithm. Hard tasks make every model write more. */
  excessLength: number;
}

/** With what asking the premium model now would add to the chance of a right answer, and what it would cost. */
export interface Situation extends Standing {
  uplift: number;
  /** The chance that the leader is right and the premium answer would be wrong. `uplift` is net of it. */
  spoiled: number;
  premiumCost: number;
}

/** Logistic models of the premium answer where the leader is wrong and where it is right, and a linear one of its cost. */
export interface PremiumModel {
  rescues: number[];
  confirms: number[];
  cost: number[];
}

export const CORE_PREMIUM_FEATURES = 2;
const MAX_EXCESS_LENGTH = 1.5;
const CONFIDENCE_MARGIN = 0.005;
/** However short the cheap answers, the premium one is never expected to cost less than this share of its forecast. */
const LEAST_COST_FACTOR = 0.2;

export function standingOf(votes: readonly Vote[], beliefs: readonly number[], forecast: Forecast): Standing {
  const leader = votes.length > 0 ? votes.indexOf(spokesmanOf(votes[bestOf(beliefs)]!, votes)) : -1;
  let [rivalConfidence, rivals, excess] = [0, 0, 0];
  votes.forEach((vote, index) => {
    excess += vote.view.logLength - forecast.models[vote.model]!.logLength;
    if (vote.group === votes[leader]!.group) return;
    rivals++;
    rivalConfidence = Math.max(rivalConfidence, beliefs[index]!);
  });
  return {
    leader,
    confidence: beliefs[leader] ?? 0,
    rivalConfidence,
    dissent: rivals / Math.max(votes.length - 1, 1),
    votes: votes.length,
    excessLength: clamp(excess / (votes.length + 0.5), -MAX_EXCESS_LENGTH, MAX_EXCESS_LENGTH),
  };
}

export function premiumFeatures(
  { confidence, rivalConfidence, dissent, votes, excessLength }: Standing,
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
  ];
}

/** For the ratio of the premium answer's cost to its forecast. */
export function costFeatures({ confidence, votes, excessLength }: Standing, forecast: Forecast): number[] {
  const surprise = votes > 0 ? sigmoid(forecast.ease) - confidence : 0;
  return [1, Math.log(forecast.models[0]!.cost), excessLength, excessLength ** 2, surprise, Number(votes > 0)];
}

export function situationOf(standing: Standing, forecast: Forecast, premium: PremiumModel): Situation {
  const { leader, confidence, rivalConfidence, dissent, votes, excessLength } = standing;
  const features = premiumFeatures(standing, forecast);
  const rescued = (1 - confidence) * sigmoid(dot(premium.rescues, features));
  const spoiled = confidence * sigmoid(-dot(premium.confirms, features));
  const costFactor = Math.max(dot(premium.cost, costFeatures(standing, forecast)), LEAST_COST_FACTOR);
  const premiumCost = costFactor * forecast.models[0]!.cost;
  return {
    leader,
    confidence,
    rivalConfidence,
    dissent,
    votes,
    excessLength,
    uplift: rescued - spoiled,
    spoiled,
    premiumCost,
  };
}
