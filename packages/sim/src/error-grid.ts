import { amplificationFactor, MAX_INJECTED_ERROR, recoveredError } from './dynamics.ts';

export const NODE_COUNT = 500;
/** Past this, accuracy is nil, the penalty is at its cap, and 20 verifications cannot recover. */
const MAX_ERROR = 100;
/** The nodes are evenly spaced below about this error, and spread out in proportion above it. */
const EVEN_BELOW = 0.1;
const SPACING = Math.log1p(MAX_ERROR / EVEN_BELOW) / (NODE_COUNT - 1);
/** The midpoint rule's points for the size of an injected error. */
export const INJECTION_POINTS = 12;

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

/** The positions that a step can lead to from each node. */
export interface Moves {
  recovered: Float64Array;
  amplified: Float64Array;
  /** `INJECTION_POINTS` equally likely positions for each node. */
  injected: Float64Array;
}

export function movesAt(complexity: number): Moves {
  const factor = amplificationFactor(complexity);
  return {
    recovered: NODE_ERRORS.map((error) => positionOf(recoveredError(error, complexity))),
    amplified: NODE_ERRORS.map((error) => positionOf(factor * error)),
    injected: new Float64Array(NODE_COUNT * INJECTION_POINTS).map((_, index) => {
      const size = (MAX_INJECTED_ERROR * ((index % INJECTION_POINTS) + 0.5)) / INJECTION_POINTS;
      return positionOf(factor * NODE_ERRORS[Math.floor(index / INJECTION_POINTS)]! + size);
    }),
  };
}

export function interpolate(values: Float64Array, position: number): number {
  const below = position | 0;
  return values[below]! + (position - below) * (values[below + 1]! - values[below]!);
}

/** Shares probability between the two nodes around a position: the transpose of `interpolate`. */
export function deposit(masses: Float64Array, position: number, mass: number): void {
  const below = position | 0;
  masses[below]! += mass * (1 - (position - below));
  masses[below + 1]! += mass * (position - below);
}
