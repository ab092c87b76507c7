import { clamp, dot } from '@daa/stats/maths';
import { acceptAction, ESCALATE, type Situation } from '../plan/situation.ts';

export interface Probe {
  member: number;
  /** The weights of `valueFeatures`. */
  value: number[];
}

/** Asks one more cheap model for as long as its answer is expected to be worth its cost. */
export interface LookaheadPlan {
  kind: 'lookahead';
  /** The accuracy that is worth the premium model's mean cost. */
  costWeight: number;
  /** Whom it may ask, by the set of members that have answered, one bit each. */
  probes: Record<number, Probe[]>;
  /** Set where the PPO network validated better than these gains alone. */
  followsNetwork?: boolean;
}

// A gain is what an action adds to the present confidence, less its cost in units of accuracy.

/** Below this cost weight, beating the premium model on one question makes up for less and less of a loss on another. */
const CAUTIOUS_BELOW = 0.05;

export function winWeight(costWeight: number): number {
  return Math.min(1, costWeight / CAUTIOUS_BELOW);
}

function upliftAt({ escalation }: Situation, costWeight: number): number {
  return escalation.rescued - escalation.spoiled * winWeight(costWeight);
}

function escalatingGain(situation: Situation, costWeight: number): number {
  return upliftAt(situation, costWeight) - costWeight * situation.escalation.cost;
}

function acceptingGain({ tally, mayForgoCheck }: Situation): number {
  return tally.leader >= 0 || mayForgoCheck ? 0 : -Infinity;
}

/** The gain of the better of accepting and escalating. */
function stoppingGain(situation: Situation, costWeight: number): number {
  return Math.max(escalatingGain(situation, costWeight), acceptingGain(situation));
}

/** The gain of asking a cheap model if its answer told nothing: stop anyway, or take it on the forecast's word. */
export function blindGain(situation: Situation, member: number, costWeight: number): number {
  const { correct, cost } = situation.forecast.models[situation.members[member]!]!;
  return Math.max(stoppingGain(situation, costWeight), correct - situation.tally.confidence) - costWeight * cost;
}

/** A lead in accuracy that leaves little to find out. */
const WIDE_EDGE = 0.25;

/** For a linear model of what one more cheap answer is worth beyond its `blindGain`. */
export function valueFeatures(situation: Situation, member: number, costWeight: number): number[] {
  const { forecast, members, tally, escalation } = situation;
  const { confidence, rivalConfidence, dissent, excessLength } = tally;
  const doubt = 1 - confidence;
  const { correct: skill, cost } = forecast.models[members[member]!]!;
  const uplift = Math.max(upliftAt(situation, costWeight), 0);
  const price = costWeight * escalation.cost;
  // More evidence is worth most where the choice between accepting and escalating is close.
  const stake = Math.min(uplift, price);
  const closeness = stake / Math.max(uplift, price, Number.EPSILON);
  // What taking the model's answer on trust would add, were it as good as forecast.
  const edge = skill - confidence - stoppingGain(situation, costWeight);
  const uncertainty = skill * (1 - skill);
  return [
    clamp(edge, 0, WIDE_EDGE),
    doubt * uncertainty,
    doubt * uncertainty * Math.exp(-Math.abs(edge) / WIDE_EDGE),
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
    costWeight * cost * excessLength,
  ];
}

/** The members, one bit each, whose cost is more than even a surely right answer could make up for. */
export function hopelessMembers(situation: Situation, costWeight: number): number {
  const { members, asked, forecast, tally } = situation;
  let assured = stoppingGain(situation, costWeight);
  for (let member = 1; member < members.length; member++) {
    const { correct, cost } = forecast.models[members[member]!]!;
    if (!(asked & (1 << member))) assured = Math.max(assured, correct - tally.confidence - costWeight * cost);
  }
  let hopeless = 0;
  for (let member = 1; member < members.length; member++)
    if (1 - tally.confidence - costWeight * forecast.models[members[member]!]!.cost < assured) hopeless |= 1 << member;
  return hopeless;
}

export function lookaheadGains({ probes, costWeight }: LookaheadPlan, situation: Situation): number[] {
  const gains = new Array<number>(situation.members.length + 1).fill(-Infinity);
  gains[ESCALATE] = escalatingGain(situation, costWeight);
  gains[acceptAction(situation)] = acceptingGain(situation);
  const open = probes[situation.asked];
  if (!open?.length) return gains;
  const hopeless = hopelessMembers(situation, costWeight);
  for (const { member, value } of open) {
    if (hopeless & (1 << member)) continue;
    gains[member] = blindGain(situation, member, costWeight) + dot(value, valueFeatures(situation, member, costWeight));
  }
  return gains;
}
