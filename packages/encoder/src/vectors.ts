/** The dot product of `vector` with as many numbers of `values`, from `offset` on. */
export function dot(vector: Float32Array, values: Float32Array, offset = 0): number {
  // Four sums let the processor overlap the additions.
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let index = 0;
  for (; index + 3 < vector.length; index += 4) {
    first += vector[index]! * values[offset + index]!;
    second += vector[index + 1]! * values[offset + index + 1]!;
    third += vector[index + 2]! * values[offset + index + 2]!;
    fourth += vector[index + 3]! * values[offset + index + 3]!;
  }
  for (; index < vector.length; index++) first += vector[index]! * values[offset + index]!;
  return first + second + third + fourth;
}

/** Scales a vector to unit length in place. Zeros stay zeros. */
export function normalize(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector));
  if (length > 0) for (let index = 0; index < vector.length; index++) vector[index]! /= length;
  return vector;
}

/** Adds `factor` times `count` numbers of `source` to `target`. */
export function addScaled(
  target: Float32Array,
  targetOffset: number,
  source: Float32Array,
  sourceOffset: number,
  count: number,
  factor: number,
): void {
  for (let index = 0; index < count; index++) target[targetOffset + index]! += factor * source[sourceOffset + index]!;
}
