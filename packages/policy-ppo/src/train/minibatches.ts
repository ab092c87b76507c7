import type { Random } from '@daa/spec';

interface Minibatch {
  /** Where each row came from. */
  rows: Int32Array;
  features: Float32Array;
}

/** One shuffled pass over the rows, in even batches of at most `size`. Each batch overwrites the one before. */
export function* minibatches(
  features: Float32Array,
  featureCount: number,
  size: number,
  random: Random,
): Generator<Minibatch> {
  const rowCount = features.length / featureCount;
  const order = random.shuffle(new Int32Array(rowCount).map((_, row) => row));
  const batchCount = Math.ceil(rowCount / size);
  const gathered = new Float32Array(Math.ceil(rowCount / batchCount) * featureCount);
  const startOf = (batch: number): number => Math.floor((batch * rowCount) / batchCount);
  for (let batch = 0; batch < batchCount; batch++) {
    const rows = order.subarray(startOf(batch), startOf(batch + 1));
    for (let index = 0; index < rows.length; index++) {
      const from = rows[index]! * featureCount;
      gathered.set(features.subarray(from, from + featureCount), index * featureCount);
    }
    yield { rows, features: gathered.subarray(0, rows.length * featureCount) };
  }
}
