const MAX_STEPS = 32;
const STRIDE = 16;

/**
 * The index of the first step that the GRU reads in a trace of `stepCount` steps.
 * The window jumps instead of sliding, so that most new steps carry on from the state before them.
 */
export function windowStart(stepCount: number): number {
  return Math.max(0, Math.ceil((stepCount - MAX_STEPS) / STRIDE) * STRIDE);
}
