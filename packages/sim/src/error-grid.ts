import { amplificationFactor, MAX_INJECTED_ERROR, recoveredError } from './dynamics.ts';

export const NODE_COUNT = 500;
/** Past this, accuracy is nil, the penalty is at its cap, and 20 verifications cannot recover. */
const MAX_ERROR = 100;
/** The nodes are evenly spaced below about this error, and spread out in proportion above it. */
const EVEN_BELOW = 0.1;
const SPACING = Math.log1p(MAX_ERROR / EVEN_BELOW) / (NODE_COUNT - 1);
/** The midpoint rule's points for the size of an injected error. */
const INJECTION_POINTS = 12;

export const NODE_ERRORS = Float64Array.from(
  { length: NODE_COUNT },
  (_, node) => EVEN_BELOW * Math.expm1(node * SPACING),
);

export function nearestNode(error: number): number {
  return Math.min(NODE_COUNT - 1, Math.round(Math.log1p(error / EVEN_BELOW) / SPACING));
}

/** A node's number, plus the share of the way from it to the next. */
function positionOf(error: number): number {
  const capped = Math.min(error, MAX_ERROR);
  const below = Math.min(NODE_COUNT - 2, Math.floor(Math.log1p(capped / EVEN_BELOW) / SPACING));
  const share = (capped - NODE_ERRORS[below]!) / (NODE_ERRORS[below + 1]! - NODE_ERRORS[below]!);
  // Kept short of the next node, so that the last position still has a node above it.
  return below + Math.min(share, 1 - 1e-9);
}

/** Where a step can take the error: the same number of equally likely positions for each node in turn. */
type Move = Float64Array;

export interface Moves {
  recovered: Move;
  /** Amplified, with no new error. */
  spared: Move;
  /** Amplified, with a new error added. */
  struck: Move;
}

export function movesAt(complexity: number): Moves {
  const factor = amplificationFactor(complexity);
  return {
    recovered: NODE_ERRORS.map((error) => positionOf(recoveredError(error, complexity))),
    spared: NODE_ERRORS.map((error) => positionOf(factor * error)),
    struck: new Float64Array(NODE_COUNT * INJECTION_POINTS).map((_, index) => {
      const size = (MAX_INJECTED_ERROR * ((index % INJECTION_POINTS) + 0.5)) / INJECTION_POINTS;
      return positionOf(factor * NODE_ERRORS[Math.floor(index / INJECTION_POINTS)]! + size);
    }),
  };
}

/** For each node, the mean of `values` at the positions that the move leads to. */
export function expectAfter(move: Move, values: Float64Array): Float64Array {
  const branches = move.length / NODE_COUNT;
  const means = new Float64Array(NODE_COUNT);
  for (let node = 0; node < NODE_COUNT; node++) {
    let sum = 0;
    for (let index = node * branches; index < (node + 1) * branches; index++) {
      const below = move[index]! | 0;
      sum += values[below]! + (move[index]! - below) * (values[below + 1]! - values[below]!);
    }
    means[node] = sum / branches;
  }
  return means;
}

/** Adds to `masses` the probability that the move takes from a node, shared between the nodes around each position. */
export function carry(move: Move, node: number, mass: number, masses: Float64Array): void {
  const branches = move.length / NODE_COUNT;
  for (let index = node * branches; index < (node + 1) * branches; index++) {
    const below = move[index]! | 0;
    const upperShare = move[index]! - below;
    masses[below]! += (mass / branches) * (1 - upperShare);
    masses[below + 1]! += (mass / branches) * upperShare;
  }
}
