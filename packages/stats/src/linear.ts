// The little linear algebra that fitting needs. Vectors are plain arrays throughout, so that each loop sees one kind.
// A symmetric matrix is flat and row-major, and only its lower half is kept.

/** Adds `weight` times the outer product of `vector` with itself. Zeros cost nothing, which suits sparse features. */
export function addOuter(matrix: Float64Array, vector: readonly number[], weight: number): void {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    const scale = weight * vector[row]!;
    if (scale === 0) continue;
    const start = row * size;
    for (let column = 0; column <= row; column++) matrix[start + column]! += scale * vector[column]!;
  }
}

export function addScaled(sum: number[], vector: readonly number[], scale: number): void {
  for (let index = 0; index < vector.length; index++) sum[index]! += scale * vector[index]!;
}

export function sumOfMatrices(matrices: readonly Float64Array[]): Float64Array {
  const sum = new Float64Array(matrices[0]!.length);
  for (const matrix of matrices) for (let index = 0; index < sum.length; index++) sum[index]! += matrix[index]!;
  return sum;
}

/** The product of the starts of two rows. Four sums at once keep the processor's pipeline full. */
function rowProduct(matrix: Float64Array, first: number, second: number, length: number): number {
  let [a, b, c, d] = [0, 0, 0, 0];
  let index = 0;
  for (; index + 4 <= length; index += 4) {
    a += matrix[first + index]! * matrix[second + index]!;
    b += matrix[first + index + 1]! * matrix[second + index + 1]!;
    c += matrix[first + index + 2]! * matrix[second + index + 2]!;
    d += matrix[first + index + 3]! * matrix[second + index + 3]!;
  }
  for (; index < length; index++) a += matrix[first + index]! * matrix[second + index]!;
  return a + b + c + d;
}

/**
 * Factors a symmetric matrix, with `penalties` added to its diagonal, and returns a solver for it (Cholesky).
 * With fewer penalties than rows, it solves for that many leading unknowns alone.
 */
export function solverFor(matrix: Float64Array, penalties: readonly number[]): (target: readonly number[]) => number[] {
  const stride = Math.round(Math.sqrt(matrix.length));
  const size = penalties.length;
  const lower = matrix.slice(0, size * stride);
  for (let row = 0; row < size; row++) {
    const start = row * stride;
    for (let column = 0; column <= row; column++) {
      const rest = lower[start + column]! - rowProduct(lower, start, column * stride, column);
      lower[start + column] =
        column < row ? rest / lower[column * stride + column]! : Math.sqrt(Math.max(rest, 0) + penalties[row]!);
    }
  }
  return (target) => {
    const solution = target.slice(0, size);
    for (let row = 0; row < size; row++) {
      let rest = solution[row]!;
      for (let column = 0; column < row; column++) rest -= lower[row * stride + column]! * solution[column]!;
      solution[row] = rest / lower[row * stride + row]!;
    }
    for (let row = size - 1; row >= 0; row--) {
      const value = (solution[row]! /= lower[row * stride + row]!);
      for (let column = 0; column < row; column++) solution[column]! -= lower[row * stride + column]! * value;
    }
    return solution;
  };
}

/** Six decimals keep a policy file small. */
export function rounded(values: readonly number[]): number[] {
  return values.map((value) => Math.round(value * 1e6) / 1e6 + 0);
}
