import { InputError } from '@daa/spec';

const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.999;
const EPSILON = 1e-5;

/** Adam's running averages of the gradient and of its square. */
export interface AdamState {
  steps: number;
  means: Float32Array;
  squares: Float32Array;
}

interface AdamSettings {
  learningRate: number;
  /** A longer gradient is scaled down to this length. */
  maxGradientNorm?: number;
  /** Decoupled, as in AdamW. */
  weightDecay?: number;
}

export function createAdamState(size: number): AdamState {
  return { steps: 0, means: new Float32Array(size), squares: new Float32Array(size) };
}

/** Clips the gradient, updates the averages and moves `values`, in one pass. */
export function adamStep(
  values: Float32Array,
  gradient: Float32Array,
  state: AdamState,
  { learningRate, maxGradientNorm = Infinity, weightDecay = 0 }: AdamSettings,
): void {
  let squaredNorm = 0;
  for (let index = 0; index < gradient.length; index++) squaredNorm += gradient[index]! * gradient[index]!;
  if (!Number.isFinite(squaredNorm)) {
    throw new InputError('Training diverged. Check that features and rewards are finite and of moderate size.');
  }
  const clip = Math.min(1, maxGradientNorm / Math.sqrt(squaredNorm));

  const { means, squares } = state;
  state.steps++;
  const stepSize = learningRate / (1 - MEAN_DECAY ** state.steps);
  const squareCorrection = 1 / (1 - SQUARE_DECAY ** state.steps);
  const kept = 1 - learningRate * weightDecay;
  for (let index = 0; index < values.length; index++) {
    const slope = gradient[index]! * clip;
    const mean = MEAN_DECAY * means[index]! + (1 - MEAN_DECAY) * slope;
    const square = SQUARE_DECAY * squares[index]! + (1 - SQUARE_DECAY) * slope * slope;
    means[index] = mean;
    squares[index] = square;
    values[index] = values[index]! * kept - (stepSize * mean) / (Math.sqrt(square * squareCorrection) + EPSILON);
  }
}
