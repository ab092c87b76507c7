import type { Forecast } from './forecast.ts';
import { clamp, dot } from './maths.ts';
import type { Situation } from './situation.ts';

/** What may be done once a given set of the team's seats has answered. */
export interface PlanNode {
  /** One bit for each seat asked. */
  asked: number;
  probes: { seat: number; worth: number[] }[];
}

export interface Plan {
  /** The accuracy that is worth the premium model's mean cost. */
  costWeight: number;
  /** For each seat, its model's place in the team. Seat 0 is the premium model's, and a repeat is a further sample. */
  seats: number[];
  nodes: PlanNode[];
}

// A gain is what an action adds to the present confidence, less its cost in units of accuracy.

/** Below this cost weight, beating the premium model on one question makes up for less and less of a loss on another. */
const CAUTIOUS_BELOW = 0.05;

function upliftAt({ uplift, spoiled }: Situation, costWeight: number): number {
  return uplift + spoiled * Math.max(0, 1 - costWeight / CAUTIOUS_BELOW);
}

function escalatingGain(situation: Situation, costWeight: number): number {
  return upliftAt(situation, costWeight) - costWeight * situation.premiumCost;
}

/** The gain of the better of accepting and escalating. */
function stoppingGain(situation: Situation, costWeight: number): number {
  return Math.max(escalatingGain(situation, costWeight), situation.leader < 0 ? -Infinity : 0);
}

/** The gain of asking a cheap model if its answer told nothing: stop anyway, or take it on the forecast's word. */
export function blindGain(situation: Situation, forecast: Forecast, model: number, costWeight: number): number {
  const { correct, cost } = forecast.models[model]!;
  return Math.max(stoppingGain(situation, costWeight), correct - situation.confidence) - costWeight * cost;
}

/** A lead in accuracy that leaves little to find out. */
const WIDE_EDGE = 0.25;

/** For a linear model of what one more cheap answer is worth beyond its `blindGain`. */
export function worthFeatures(situation: Situation, forecast: Forecast, model: number, costWeight: number): number[] {
  const { confidence, rivalConfidence, dissent, excessLength } = situation;
  const doubt = 1 - confidence;
  const { correct: skill, cost } = forecast.models[model]!;
  const uplift = Math.max(upliftAt(situation, costWeight), 0);
  const price = costWeight * situation.premiumCost;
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

/** The gain of asking each seat, and lastly of accepting: -Infinity where the plan forbids it. */
export function gainsAt(
  { seats, costWeight }: Plan,
  node: PlanNode,
  situation: Situation,
  forecast: Forecast,
): number[] {
  const gains = seats.map(() => -Infinity);
  gains[0] = escalatingGain(situation, costWeight);
  for (const { seat, worth } of node.probes) {
    const model = seats[seat]!;
    const worthOfEvidence = dot(worth, worthFeatures(situation, forecast, model, costWeight));
    gains[seat] = blindGain(situation, forecast, model, costWeight) + worthOfEvidence;
  }
  gains.push(situation.leader < 0 ? -Infinity : 0);
  return gains;
}

/** The order of `gainsAt`, and of a network's outputs. */
export function actionNames(team: readonly string[], { seats }: Plan): string[] {
  return [...seats.map((model) => `ask ${team[model]}`), 'accept'];
}

/** The models that a plan can ask, the premium one first. */
export function modelsAsked(team: readonly string[], { seats, nodes }: Plan): string[] {
  const probed = new Set(nodes.flatMap(({ probes }) => probes.map(({ seat }) => seats[seat])));
  return team.filter((_, model) => model === 0 || probed.has(model));
}
