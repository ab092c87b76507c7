import type { Random } from '@daa/spec';
import { randomNetwork, STATE_SIZE } from '../network.ts';
import { addScaled } from '../vectors.ts';
import { gruLearner, linearLearner, type Learner } from './learners.ts';
import type { Sequence } from './sequences.ts';

/** Trained heads on a GRU that keeps its random weights. */
export function untrainedGru(embeddingSize: number, random: Random): Learner {
  const gru = gruLearner(randomNetwork(embeddingSize, random));
  const states = new Map<Sequence, Float32Array[]>();
  return linearLearner(STATE_SIZE, (sequence) => {
    if (!states.has(sequence)) states.set(sequence, gru.features(sequence));
    return states.get(sequence)!;
  });
}

/** Trained heads on the mean of the embeddings so far. */
export function meanPooling(embeddingSize: number): Learner {
  return linearLearner(embeddingSize, ({ steps }) => {
    const sum = new Float32Array(embeddingSize);
    const means = new Float32Array(steps.length * embeddingSize);
    return steps.map(({ embedding }, position) => {
      const offset = position * embeddingSize;
      addScaled(sum, 0, embedding, 0, embeddingSize, 1);
      addScaled(means, offset, sum, 0, embeddingSize, 1 / (position + 1));
      return means.subarray(offset, offset + embeddingSize);
    });
  });
}
