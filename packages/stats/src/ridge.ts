import type { Folds } from './folds.ts';
import { addScaled, gramOf, rounded, solve, sumOfMatrices } from './linear.ts';
import { mainDirections, project } from './subspace.ts';
import { clamp, dot, mean, zeros, type Estimator } from './maths.ts';

/** An estimator fitted to all the rows, and one for each fold that was fitted without it. */
export interface RidgeFit {
  all: Estimator;
  without: Estimator[];
}

/** On an embedding whose variances sum to 1. Each is tried only if the one before helped some target. */
const EMBEDDING_PENALTIES = [8, 2, 0.5];
/** The penalty leaves little of the lesser directions of an embedding, and solving for them all takes far longer. */
const ROWS_PER_DIRECTION = 16;
const DIRECTIONS = [48, 192] as const;
const SURFACE_PENALTY = 20;
const LEAST_VARIANCE = 0.01;

/**
 * Ridge regression of many targets on the same features. Cross-validation picks each target's penalty, and whether
 * it uses more than the first `surfaceSize` features. NaN marks a missing target.
 */
export function fitRidge(
  rows: readonly number[][],
  targets: readonly number[][],
  surfaceSize: number,
  folds: Folds,
): RidgeFit[] {
  const centre = zeros(rows[0]!.length);
  for (const row of rows) addScaled(centre, row, 1 / rows.length);
  const offsets = rows.map((row) => row.map((value, index) => value - centre[index]!));
  const embedding = offsets.map((row) => row.slice(surfaceSize));
  const spread = mean(embedding.map((row) => dot(row, row))) + Number.EPSILON;
  const directions = mainDirections(
    embedding,
    Math.min(embedding[0]!.length, Math.ceil(clamp(rows.length / ROWS_PER_DIRECTION, ...DIRECTIONS))),
  );
  const centred = project(embedding, directions).map((row, index) => offsets[index]!.slice(0, surfaceSize).concat(row));
  const size = centred[0]!.length;
  const means = targets.map((values) => mean(values.filter((value) => !Number.isNaN(value))));
  const residuals = targets.map((values, target) => values.map((value) => value - means[target]! || 0));

  // Each list has one entry for all rows but a fold, and lastly one for all rows.
  const parts = Array.from({ length: folds.count }, (_, fold) =>
    gramOf(
      centred.filter((_, row) => folds.of[row] === fold),
      size,
    ),
  );
  const grams = Array.from({ length: folds.count + 1 }, (_, fold) => sumOfMatrices(parts.toSpliced(fold, 1)));
  const moments = residuals.map((values) => {
    const sums = grams.map(() => zeros(size));
    centred.forEach((row, index) => addScaled(sums[folds.of[index]!]!, row, values[index]!));
    return sums.map((part) => part.map((own, index) => sums.reduce((total, sum) => total + sum[index]!, -own)));
  });

  const surface = centre
    .slice(0, surfaceSize)
    .map((_, index) => SURFACE_PENALTY * (grams[folds.count]![index * size + index]! / rows.length + LEAST_VARIANCE));
  const best = targets.map(() => ({ error: Infinity, weights: [] as number[][] }));
  for (const extra of [[], ...EMBEDDING_PENALTIES.map((penalty) => directions.map(() => penalty * spread))]) {
    const solutions = grams.map((gram, fold) =>
      solve(
        gram,
        [...surface, ...extra],
        moments.map((sums) => sums[fold]!),
      ),
    );
    const improved = residuals.filter((values, target) => {
      const weights = solutions.map((byTarget) => byTarget[target]!);
      const error = mean(values.map((value, row) => (value - dot(weights[folds.of[row]!]!, centred[row]!)) ** 2));
      return error < best[target]!.error && (best[target] = { error, weights });
    });
    if (improved.length === 0) break;
  }

  function inOwnTerms(weights: number[]): number[] {
    if (weights.length <= surfaceSize) return weights;
    const sum = zeros(centre.length - surfaceSize);
    directions.forEach((direction, index) => addScaled(sum, direction, weights[surfaceSize + index]!));
    return weights.slice(0, surfaceSize).concat(sum);
  }

  return best.map(({ weights }, target) => {
    const seen = Float64Array.from(
      centred,
      (row, index) => means[target]! + dot(weights[folds.of[index]!]!, row),
    ).sort();
    const estimators = weights.map(inOwnTerms).map((list) => ({
      weights: rounded(list),
      bias: means[target]! - dot(list, centre),
      least: seen[0]!,
      most: seen.at(-1)!,
    }));
    return { all: estimators[folds.count]!, without: estimators.slice(0, folds.count) };
  });
}
