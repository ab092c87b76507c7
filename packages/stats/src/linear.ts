import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { zeros } from './maths.ts';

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

/** The sum of the rows' outer products. Taking four rows a pass is over twice as fast as the libraries' routines. */
export function gramOf(rows: readonly (readonly number[])[], size: number): Float64Array {
  const gram = new Float64Array(size * size);
  const none = zeros(size);
  for (let first = 0; first < rows.length; first += 4) {
    const [a = none, b = none, c = none, d = none] = rows.slice(first, first + 4);
    for (let row = 0; row < size; row++) {
      const [p, q, r, s, start] = [a[row]!, b[row]!, c[row]!, d[row]!, row * size];
      for (let at = 0; at <= row; at++) gram[start + at]! += p * a[at]! + q * b[at]! + r * c[at]! + s * d[at]!;
    }
  }
  return gram;
}

/**
 * Solves a symmetric system, with `penalties` added to its diagonal, for each of `targets`.
 * With fewer penalties than rows, it solves for that many leading unknowns alone.
 */
export function solve(matrix: Float64Array, penalties: readonly number[], targets: readonly number[][]): number[][] {
  const stride = Math.round(Math.sqrt(matrix.length));
  const size = penalties.length;
  const whole = new Matrix(size, size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      const value = matrix[row * stride + column]! + (column === row ? penalties[row]! : 0);
      whole.set(row, column, value).set(column, row, value);
    }
  }
  const columns = new Matrix(targets.map((target) => target.slice(0, size))).transpose();
  return new CholeskyDecomposition(whole).solve(columns).transpose().to2DArray();
}

/** Six decimals keep a policy file small. */
export function rounded(values: readonly number[]): number[] {
  return values.map((value) => Math.round(value * 1e6) / 1e6 + 0);
}
