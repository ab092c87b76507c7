// The little linear algebra that fitting needs, on flat row-major arrays. Symmetric matrices keep their lower half.

/** Adds `weight` times the outer product of `vector` with itself. Zeros cost nothing, which suits sparse features. */
export function addOuter(matrix: Float64Array, vector: ArrayLike<number>, weight: number): void {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    const scale = weight * vector[row]!;
    if (scale === 0) continue;
    const start = row * size;
    for (let column = 0; column <= row; column++) matrix[start + column]! += scale * vector[column]!;
  }
}

export function addScaled(sum: Float64Array, vector: ArrayLike<number>, scale: number): void {
  for (let index = 0; index < vector.length; index++) sum[index]! += scale * vector[index]!;
}

/** Factors a symmetric matrix, with `penalty` added to its diagonal, and returns a solver for it (Cholesky). */
export function solverFor(
  matrix: Float64Array,
  penalty: (index: number) => number,
): (target: ArrayLike<number>) => Float64Array {
  const size = Math.round(Math.sqrt(matrix.length));
  const lower = matrix.slice();
  for (let row = 0; row < size; row++) {
    const start = row * size;
    for (let column = 0; column <= row; column++) {
      const other = column * size;
      let rest = lower[start + column]!;
      for (let inner = 0; inner < column; inner++) rest -= lower[start + inner]! * lower[other + inner]!;
      lower[start + column] =
        column < row ? rest / lower[other + column]! : Math.sqrt(Math.max(rest, 0) + penalty(row));
    }
  }
  return (target) => {
    const solution = Float64Array.from(target);
    for (let row = 0; row < size; row++) {
      let rest = solution[row]!;
      for (let column = 0; column < row; column++) rest -= lower[row * size + column]! * solution[column]!;
      solution[row] = rest / lower[row * size + row]!;
    }
    for (let row = size - 1; row >= 0; row--) {
      const value = (solution[row]! /= lower[row * size + row]!);
      for (let column = 0; column < row; column++) solution[column]! -= lower[row * size + column]! * value;
    }
    return solution;
  };
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(values.length, 1);
}

/** Six digits keep a policy file small. Fitting rounds before it uses a weight, so that it sees what is served. */
export function rounded(values: ArrayLike<number>): number[] {
  return Array.from(values, (value) => Number(value.toPrecision(6)));
}
