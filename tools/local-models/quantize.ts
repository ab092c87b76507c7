export const BLOCK_SIZE = 32;
const LARGEST_LEVEL = 127;

/** Rounds each block of weights to 8 bits, with one scale a block. Both ONNX's MatMulNBits and GGUF's Q8_0 do this. */
export function quantize(values: Float32Array): { levels: Int8Array; scales: Float32Array } {
  const levels = new Int8Array(values.length);
  const scales = new Float32Array(values.length / BLOCK_SIZE);
  for (let block = 0; block < scales.length; block++) {
    const [start, end] = [block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE];
    let largest = 0;
    for (let index = start; index < end; index++) largest = Math.max(largest, Math.abs(values[index]!));
    if (largest === 0) continue;
    scales[block] = largest / LARGEST_LEVEL;
    const factor = LARGEST_LEVEL / largest;
    for (let index = start; index < end; index++) levels[index] = Math.floor(values[index]! * factor + 0.5);
  }
  return { levels, scales };
}
