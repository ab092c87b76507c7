import type { Random } from '@daa/spec';
import { logitsOf, type Heads, type Learner } from './learners.ts';
import type { Sequence } from './sequences.ts';

export interface FitOptions {
  training: readonly Sequence[];
  validation: readonly Sequence[];
  learningRate: number;
  random: Random;
  onEpoch?: (done: number) => void;
}

export const MAX_EPOCHS = 40;
/** How long to go on without progress. Epochs alone would give up too soon on a small set. */
const PATIENCE = { epochs: 5, examples: 4000 };
const BATCH_SIZE = 16;
const ADAM = { momentum: 0.9, variance: 0.999, epsilon: 1e-6 };

function crossEntropy(logit: number, label: number): number {
  return Math.max(logit, 0) - logit * label + Math.log1p(Math.exp(-Math.abs(logit)));
}

export function lossOf(learner: Learner, sequences: readonly Sequence[]): number {
  let loss = 0;
  for (const sequence of sequences) {
    const logits = logitsOf(learner, sequence);
    sequence.targets.forEach(({ label, weight }, index) => (loss += weight * crossEntropy(logits[index]!, label)));
  }
  return loss / sequences.length;
}

/** Returns a function that takes one Adam step, and clears the gradient. */
function adam(weights: Float32Array, gradient: Float32Array, learningRate: number): () => void {
  const means = new Float32Array(weights.length);
  const squares = new Float32Array(weights.length);
  let steps = 0;
  return () => {
    steps++;
    const rate = (learningRate * Math.sqrt(1 - ADAM.variance ** steps)) / (1 - ADAM.momentum ** steps);
    for (let index = 0; index < weights.length; index++) {
      const slope = gradient[index]!;
      means[index] = ADAM.momentum * means[index]! + (1 - ADAM.momentum) * slope;
      squares[index] = ADAM.variance * squares[index]! + (1 - ADAM.variance) * slope * slope;
      weights[index]! -= (rate * means[index]!) / (Math.sqrt(squares[index]!) + ADAM.epsilon);
    }
    gradient.fill(0);
  };
}

/** Trains in place until the validation loss stops falling, and leaves the best epoch's parameters. */
export function fit<Parameters extends Heads>(
  learner: Learner<Parameters>,
  { training, validation, learningRate, random, onEpoch }: FitOptions,
): void {
  const layers: Float32Array[] = Object.values(learner.parameters);
  const gradient = structuredClone(learner.parameters);
  const steps = Object.values<Float32Array>(gradient).map((slopes, index) =>
    adam(layers[index]!, slopes.fill(0), learningRate),
  );
  const order = [...training];
  const patience = Math.max(PATIENCE.epochs, PATIENCE.examples / training.length);
  let best = { epoch: 0, loss: Infinity, layers };

  for (let epoch = 1; epoch <= Math.min(MAX_EPOCHS, best.epoch + patience); epoch++) {
    random.shuffle(order);
    for (let start = 0; start < order.length; start += BATCH_SIZE) {
      for (const sequence of order.slice(start, start + BATCH_SIZE)) learner.addGradient(sequence, gradient);
      for (const step of steps) step();
    }
    const loss = lossOf(learner, validation);
    if (loss < best.loss) best = { epoch, loss, layers: structuredClone(layers) };
    onEpoch?.(epoch);
  }
  layers.forEach((layer, index) => layer.set(best.layers[index]!));
}
