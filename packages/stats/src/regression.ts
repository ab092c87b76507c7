import { addOuter, addScaled, rounded, solve, sumOfMatrices } from './linear.ts';
import { zeros } from './maths.ts';

/** The sums of a weighted least-squares problem. */
export interface Regression {
  count: number;
  gram: Float64Array;
  moment: number[];
}

/** In examples' worth of evidence that a weight is 0. */
const PENALTY = 20;
/** Keeps a feature that is always 0 from making the problem singular. */
const LEAST_PENALTY = 1e-9;

export function newRegression(): Regression {
  return { count: 0, gram: new Float64Array(0), moment: [] };
}

export function addExample(regression: Regression, features: readonly number[], target: number, weight: number): void {
  if (regression.count++ === 0) {
    regression.gram = new Float64Array(features.length ** 2);
    regression.moment = zeros(features.length);
  }
  addOuter(regression.gram, features, weight);
  addScaled(regression.moment, features, weight * target);
}

/** Ridge regression, drawn towards `prior` as if by `examples` more examples. */
export function solveRegression(
  { count, gram, moment }: Regression,
  examples = PENALTY,
  prior: readonly number[] = [],
): number[] {
  const penalties = moment.map((_, index) => (examples * gram[index * moment.length + index]!) / count + LEAST_PENALTY);
  const target = moment.map((sum, index) => sum + penalties[index]! * (prior[index] ?? 0));
  return rounded(solve(gram, penalties, [target])[0]!);
}

/** Solves problems that share their features and questions, drawing each towards the solution of all together. */
export function fitRelated(regressions: readonly Regression[], shrinkage: number): number[][] {
  if (regressions.length === 0) return [];
  const moment = zeros(regressions[0]!.moment.length);
  for (const regression of regressions) addScaled(moment, regression.moment, 1);
  const gram = sumOfMatrices(regressions.map((regression) => regression.gram));
  const count = Math.max(...regressions.map((regression) => regression.count));
  const shared = solveRegression({ count, gram, moment });
  return regressions.map((regression) => solveRegression(regression, shrinkage, shared));
}
