import type { Random } from '@daa/spec';
import { adamStep, createAdamState, crossEntropy } from '@daa/stats';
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

export function lossOf(learner: Learner, sequences: readonly Sequence[]): number {
  let loss = 0;
  for (const sequence of sequences) {
    const logits = logitsOf(learner, sequence);
    sequence.targets.forEach(({ label, weight }, index) => (loss += weight * crossEntropy(logits[index]!, label)));
  }
  return loss / sequences.length;
}

/** Trains in place until the validation loss stops falling, and leaves the best epoch's parameters. */
export function fit<Parameters extends Heads>(
  learner: Learner<Parameters>,
  { training, validation, learningRate, random, onEpoch }: FitOptions,
): void {
  const layers: Float32Array[] = Object.values(learner.parameters);
  const gradient = structuredClone(learner.parameters);
  const slopes: Float32Array[] = Object.values(gradient);
  const optimizers = layers.map(({ length }) => createAdamState(length));
  const order = [...training];
  const patience = Math.max(PATIENCE.epochs, PATIENCE.examples / training.length);
  let best = { epoch: 0, loss: Infinity, layers };

  for (let epoch = 1; epoch <= Math.min(MAX_EPOCHS, best.epoch + patience); epoch++) {
    random.shuffle(order);
    for (let start = 0; start < order.length; start += BATCH_SIZE) {
      for (const layer of slopes) layer.fill(0);
      for (const sequence of order.slice(start, start + BATCH_SIZE)) learner.addGradient(sequence, gradient);
      layers.forEach((layer, index) => adamStep(layer, slopes[index]!, optimizers[index]!, { learningRate }));
    }
    const loss = lossOf(learner, validation);
    if (loss < best.loss) best = { epoch, loss, layers: structuredClone(layers) };
    onEpoch?.(epoch);
  }
  layers.forEach((layer, index) => layer.set(best.layers[index]!));
}
