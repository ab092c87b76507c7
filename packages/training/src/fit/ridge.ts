import { dot, type Estimator } from '@daa/engine/learning';
import { addOuter, addScaled, mean, rounded, solverFor } from './linear.ts';
import { FOLDS } from './logistic.ts';

/** An estimator fitted to all the rows, and one for each fold that was fitted without it. */
export interface RidgeFit {
  all: Estimator;
  without: Estimator[];
}

/** On features whose variances sum to about 1. The first leaves only the surface features. */
const PENALTIES = [1e9, 10, 2.5, 0.6];
const SURFACE_PENALTY = 20;

/**
 * Ridge regression of many targets on the same features, with each target's penalty chosen by cross-validation.
 * Row `n` is in fold `n % FOLDS`, and NaN marks a missing target.
 */
export function fitRidge(rows: readonly Float32Array[], targets: readonly number[][], surfaceSize: number): RidgeFit[] {
  const size = rows[0]!.length;
  const centre = new Float64Array(size);
  for (const row of rows) addScaled(centre, row, 1 / rows.length);
  const centred = rows.map((row) => centre.map((middle, index) => row[index]! - middle));
  const variances = centre.map((_, index) => mean(centred.map((row) => row[index]! ** 2)));
  const spread = variances.slice(surfaceSize).reduce((sum, variance) => sum + variance, 1e-9);
  const means = targets.map((values) => mean(values.filter((value) => !Number.isNaN(value))));
  const residuals = targets.map((values, target) =>
    values.map((value) => (Number.isNaN(value) ? 0 : value - means[target]!)),
  );

  // The last entry of each list covers all the rows, and each of the others all but one fold.
  const sums = (length: number, add: (sum: Float64Array, row: number) => void): Float64Array[] => {
    const parts = Array.from({ length: FOLDS + 1 }, () => new Float64Array(length));
    const total = new Float64Array(length);
    parts.forEach((part, fold) => {
      if (fold < FOLDS) for (let row = fold; row < rows.length; row += FOLDS) add(part, row);
      addScaled(total, part, 1);
    });
    return parts.map((part) => total.map((value, index) => value - part[index]!));
  };
  const grams = sums(size * size, (sum, row) => addOuter(sum, centred[row]!, 1));
  const moments = residuals.map((values) => sums(size, (sum, row) => addScaled(sum, centred[row]!, values[row]!)));

  const best = targets.map(() => ({ error: Infinity, weights: [] as Float64Array[] }));
  for (const penalty of PENALTIES) {
    const solvers = grams.map((gram) =>
      solverFor(gram, (index) =>
        index < surfaceSize ? SURFACE_PENALTY * (variances[index]! + 0.01) : penalty * spread,
      ),
    );
    residuals.forEach((values, target) => {
      const weights = solvers.map((solve, fold) => solve(moments[target]![fold]!));
      const error = mean(values.map((value, row) => (value - dot(weights[row % FOLDS]!, centred[row]!)) ** 2));
      if (error < best[target]!.error) best[target] = { error, weights };
    });
  }

  return best.map(({ weights }, target) => {
    const seen = centred.map((row, index) => means[target]! + dot(weights[index % FOLDS]!, row));
    const [least, most] = [seen.reduce((a, b) => Math.min(a, b)), seen.reduce((a, b) => Math.max(a, b))];
    const estimators = weights.map((list) => ({
      weights: rounded(list),
      bias: means[target]! - dot(list, centre),
      least,
      most,
    }));
    return { all: estimators[FOLDS]!, without: estimators.slice(0, FOLDS) };
  });
}
