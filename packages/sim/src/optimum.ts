import { accuracyAt, costPenalty, injectionChance, qualityReward, recovers } from './dynamics.ts';
import { carry, expectAfter, movesAt, nearestNode, NODE_COUNT, NODE_ERRORS, type Moves } from './error-grid.ts';
import type { SimPolicy } from './policies.ts';
import {
  ACTION_COUNT,
  ACTIONS,
  EPISODE_STEPS,
  resolveSettings,
  type SimOptions,
  type SimSettings,
} from './settings.ts';

const COMPLEXITY_CELLS = 40;

/** Exact means over episodes, but for the grid's error of about 0.01. */
export interface Expectation {
  accuracy: number;
  cost: number;
  reward: number;
  verifications: number;
}

export interface Optimum {
  expected: Expectation;
  /** It reads the true complexity and error, so no policy can earn more. */
  policy: SimPolicy;
}

/** A step is worth the `gain` of the node it ends at, less the `price` of its action. */
interface Objective {
  gains: Float64Array;
  prices: readonly number[];
}

/** One value of complexity, standing for its share of the range. */
interface Cell {
  complexity: number;
  moves: Moves;
}

/** The policy with the highest expected reward, by dynamic programming over complexity, step and error. */
export function solveOptimum(options: SimOptions = {}): Optimum {
  const settings = resolveSettings(options);
  return solve(settings, cellsOf(settings), {
    gains: NODE_ERRORS.map((error) => qualityReward(error, settings)),
    prices: settings.costs.map((_, action) => costPenalty(action, settings)),
  });
}

export type FrontierPoint = Pick<Expectation, 'accuracy' | 'cost'>;

/**
 * Prices of a unit of cost, in steps of full accuracy: from more than any step is worth down to nearly nothing. They
 * lie close together where the frontier bends.
 */
const COST_PRICES = [...geometricSeries(32, 0.9, 55), ...geometricSeries(0.08, 0.6, 10)];

function geometricSeries(first: number, ratio: number, length: number): number[] {
  return Array.from({ length }, (_, index) => first * ratio ** index);
}

/** The best mean accuracy at each mean cost, cheapest first. Mixing two neighbours reaches the line between them. */
export function solveFrontier(options: SimOptions = {}): FrontierPoint[] {
  const settings = resolveSettings(options);
  const cells = cellsOf(settings);
  const gains = NODE_ERRORS.map(accuracyAt);
  return COST_PRICES.map((price) => {
    const { accuracy, cost } = solve(settings, cells, {
      gains,
      prices: settings.costs.map((cost) => price * cost),
    }).expected;
    return { accuracy, cost };
  }).filter(({ cost }, index, points) => index === 0 || cost > points[index - 1]!.cost);
}

/** The best accuracy within a mean cost, or undefined when no policy is that cheap. */
export function accuracyOnFrontier(frontier: readonly FrontierPoint[], cost: number): number | undefined {
  const index = frontier.findLastIndex((point) => point.cost <= cost);
  const [below, above] = [frontier[index], frontier[index + 1]];
  if (!below || !above) return below?.accuracy;
  return below.accuracy + ((above.accuracy - below.accuracy) * (cost - below.cost)) / (above.cost - below.cost);
}

function cellsOf({ complexityRange: [low, high] }: SimSettings): Cell[] {
  return Array.from({ length: COMPLEXITY_CELLS }, (_, index) => {
    const complexity = low + ((high - low) * (index + 0.5)) / COMPLEXITY_CELLS;
    return { complexity, moves: movesAt(complexity) };
  });
}

function solve(settings: SimSettings, cells: readonly Cell[], objective: Objective): Optimum {
  const plans = cells.map((cell) => planBackwards(settings, cell, objective));
  const expectations = cells.map((cell, index) => followPlan(settings, cell, plans[index]!));
  const average = (name: keyof Expectation): number =>
    expectations.reduce((sum, expectation) => sum + expectation[name], 0) / cells.length;
  const [low, high] = settings.complexityRange;
  return {
    expected: {
      accuracy: average('accuracy'),
      cost: average('cost'),
      reward: average('reward'),
      verifications: average('verifications'),
    },
    policy({ complexity, step, error }) {
      const cell = high > low ? Math.floor((cells.length * (complexity - low)) / (high - low)) : 0;
      return plans[Math.max(0, Math.min(cell, cells.length - 1))]![step * NODE_COUNT + nearestNode(error)]!;
    },
  };
}

/** The best action for each step and node. */
function planBackwards(settings: SimSettings, { complexity, moves }: Cell, { gains, prices }: Objective): Uint8Array {
  const plan = new Uint8Array(EPISODE_STEPS * NODE_COUNT);
  const values = new Float64Array(NODE_COUNT);
  for (let step = EPISODE_STEPS - 1; step >= 0; step--) {
    for (let node = 0; node < values.length; node++) values[node]! += gains[node]!;
    const recovered = expectAfter(moves.recovered, values);
    const spared = expectAfter(moves.spared, values);
    const struck = expectAfter(moves.struck, values);
    const choices = plan.subarray(step * NODE_COUNT);
    values.fill(-Infinity);
    prices.forEach((price, action) => {
      const isRecovery = recovers(action, settings);
      const chance = injectionChance(action, complexity);
      for (let node = 0; node < values.length; node++) {
        const value = (isRecovery ? recovered[node]! : (1 - chance) * spared[node]! + chance * struck[node]!) - price;
        if (value <= values[node]!) continue;
        values[node] = value;
        choices[node] = action;
      }
    });
  }
  return plan;
}

/** Carries the distribution of the error through an episode. */
function followPlan(settings: SimSettings, { complexity, moves }: Cell, plan: Uint8Array): Expectation {
  const actionCounts = new Float64Array(ACTION_COUNT);
  const visits = new Float64Array(NODE_COUNT);
  let masses = new Float64Array(NODE_COUNT).fill(1, 0, 1);
  for (let step = 0; step < EPISODE_STEPS; step++) {
    const next = new Float64Array(NODE_COUNT);
    const choices = plan.subarray(step * NODE_COUNT);
    for (let node = 0; node < masses.length; node++) {
      const mass = masses[node]!;
      if (mass === 0) continue;
      const action = choices[node]!;
      actionCounts[action]! += mass;
      if (recovers(action, settings)) {
        carry(moves.recovered, node, mass, next);
      } else {
        const chance = injectionChance(action, complexity);
        carry(moves.spared, node, mass * (1 - chance), next);
        carry(moves.struck, node, mass * chance, next);
      }
    }
    for (let node = 0; node < next.length; node++) visits[node]! += next[node]!;
    masses = next;
  }

  const overSteps = (measure: (error: number) => number): number =>
    visits.reduce((sum, count, node) => sum + count * measure(NODE_ERRORS[node]!), 0);
  const overActions = (measure: (action: number) => number): number =>
    actionCounts.reduce((sum, count, action) => sum + count * measure(action), 0);
  return {
    accuracy: overSteps(accuracyAt) / EPISODE_STEPS,
    cost: overActions((action) => settings.costs[action]!),
    reward:
      overSteps((error) => qualityReward(error, settings)) - overActions((action) => costPenalty(action, settings)),
    verifications: actionCounts[ACTIONS.verify]!,
  };
}
