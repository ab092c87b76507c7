const ENCODING_SIZE = 64;
/** The paper reads complexity as `sigmoid(|encoding| - 3)`. */
const MEDIAN_ENCODING_NORM = 3;
const DIVERGENCE_WEIGHT = 4;
const MIN_CONVERGENCE = -5;

/** The encoding, then convergence and depth. */
export const PAPER_STATE_SIZE = ENCODING_SIZE + 2;

/** Builds the paper's state, for the simulator and for serving a network that was trained in it. */
export function paperState(complexity: number): (divergence: number, depth: number, error?: number) => Float32Array {
  // The simulator has no text, so the encoding is a function of complexity alone.
  const norm = MEDIAN_ENCODING_NORM + Math.log(complexity / (1 - complexity));
  const state = new Float32Array(PAPER_STATE_SIZE).fill(norm / Math.sqrt(ENCODING_SIZE));
  return (divergence, depth, error = 0) => {
    state[ENCODING_SIZE] = Math.max(MIN_CONVERGENCE, 1 - DIVERGENCE_WEIGHT * divergence - error);
    state[ENCODING_SIZE + 1] = depth;
    return state;
  };
}
