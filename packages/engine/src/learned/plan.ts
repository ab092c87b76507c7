import type { Vote } from './belief.ts';
import type { Forecast } from './forecast.ts';
import { clamp, dot } from './maths.ts';

/** The evidence so far, boiled down to what the next decision turns on. */
export interface Situation {
  /** The index of the vote most likely to be right, or -1 when there is none. */
  leader: number;
  /** The probability that it is right. */
  confidence: number;
  /** The probability that the best answer which differs from it is right. */
  rivalConfidence: number;
  /** The share of the other votes that differ from it. */
  dissent: number;
}

export function situationOf(votes: readonly Vote[], beliefs: readonly number[]): Situation {
  const leader = bestOf(beliefs);
  let rivalConfidence = 0;
  let rivals = 0;
  votes.forEach((vote, index) => {
    if (vote.group === votes[leader]!.group) return;
    rivals++;
    rivalConfidence = Math.max(rivalConfidence, beliefs[index]!);
  });
  return { leader, confidence: beliefs[leader] ?? 0, rivalConfidence, dissent: rivals / Math.max(votes.length - 1, 1) };
}

/** For a linear model of how much more often the step ends right if the premium model is asked now. */
export function upliftFeatures({ confidence, rivalConfidence, dissent }: Situation, forecast: Forecast): number[] {
  const doubt = 1 - confidence;
  const premium = forecast.models[0]!.correct;
  return [
    doubt,
    doubt * doubt,
    doubt * premium,
    doubt * doubt * premium,
    doubt * forecast.agreeing,
    doubt * dissent,
    doubt * rivalConfidence,
    doubt * Math.sqrt(doubt),
  ];
}

/** What asking the premium model now would add, and what it would cost, both in units of accuracy. */
export interface Escalating {
  uplift: number;
  price: number;
}

/** For a linear model of what one more cheap answer is worth, over the better of accepting and escalating now. */
export function worthFeatures(
  { confidence, rivalConfidence, dissent }: Situation,
  forecast: Forecast,
  model: number,
  { uplift, price }: Escalating,
): number[] {
  const doubt = 1 - confidence;
  const skill = forecast.models[model]!.correct;
  // More evidence is worth most where the choice between accepting and escalating is close.
  const stake = Math.min(uplift, price);
  const closeness = stake / Math.max(uplift, price, Number.EPSILON);
  return [
    doubt,
    doubt * doubt,
    doubt * skill,
    doubt * doubt * skill,
    doubt * dissent,
    doubt * rivalConfidence,
    uplift,
    uplift * skill,
    stake,
    stake * closeness,
    stake * confidence,
    stake * skill,
    stake * forecast.agreeing,
    stake * dissent,
  ];
}

/** What may be done once a given set of the team's seats has answered. */
export interface PlanNode {
  /** One bit for each seat asked. */
  asked: number;
  uplift: number[];
  probes: { seat: number; worth: number[] }[];
}

export interface Plan {
  /** The accuracy that is worth the premium model's mean cost. */
  costWeight: number;
  /** For each seat, its model's place in the team. Seat 0 is the premium model's, and a repeat is a further sample. */
  seats: number[];
  nodes: PlanNode[];
}

export function escalatingAt(
  uplift: number[],
  situation: Situation,
  forecast: Forecast,
  costWeight: number,
): Escalating {
  return {
    uplift: clamp(dot(uplift, upliftFeatures(situation, forecast)), 0, 1 - situation.confidence),
    price: costWeight * forecast.models[0]!.cost,
  };
}

/** What the better of accepting and escalating adds to the present confidence. */
export function stoppingGain({ leader }: Situation, { uplift, price }: Escalating): number {
  return leader < 0 ? uplift - price : Math.max(0, uplift - price);
}

/** What asking each seat, and lastly accepting, adds to the present confidence: -Infinity where the plan forbids it. */
export function gainsAt(plan: Plan, node: PlanNode, situation: Situation, forecast: Forecast): number[] {
  const escalating = escalatingAt(node.uplift, situation, forecast, plan.costWeight);
  const gains = plan.seats.map(() => -Infinity);
  gains[0] = escalating.uplift - escalating.price;
  for (const { seat, worth } of node.probes) {
    const model = plan.seats[seat]!;
    const price = plan.costWeight * forecast.models[model]!.cost;
    const features = worthFeatures(situation, forecast, model, escalating);
    gains[seat] = stoppingGain(situation, escalating) + dot(worth, features) - price;
  }
  gains.push(situation.leader < 0 ? -Infinity : 0);
  return gains;
}

export function bestOf(gains: readonly number[]): number {
  return gains.indexOf(Math.max(...gains));
}

/** A cheap answer outvotes the premium model's only when it is this much more likely to be right. */
const OUTVOTE_MARGIN = 0.1;

/** The vote to accept once the premium model has answered. */
export function finalVote(votes: readonly Vote[], beliefs: readonly number[]): number {
  const leader = bestOf(beliefs);
  const premium = votes.findLastIndex((vote) => vote.model === 0);
  if (premium < 0) return leader;
  const outvoted =
    votes[leader]!.group !== votes[premium]!.group && beliefs[leader]! > beliefs[premium]! + OUTVOTE_MARGIN;
  return outvoted ? leader : premium;
}
