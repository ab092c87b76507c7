import { createRandom } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  addExample,
  dot,
  estimate,
  fitLogistic,
  fitRelated,
  fitRidge,
  groupedFolds,
  newRegression,
  sigmoid,
} from '../src/index.ts';
import { gramOf, solve } from '../src/linear.ts';

const normals = (random, length) => Array.from({ length }, () => random.normal());
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

it('solves penalised normal equations', () => {
  const property = fc.property(fc.integer({ min: 1, max: 12 }), fc.nat(20), fc.nat(), (size, count, seed) => {
    const random = createRandom(seed);
    const rows = Array.from({ length: count }, () => normals(random, size));
    const gram = gramOf(rows, size);
    const target = normals(random, size);
    const [solution] = solve(gram, Array(size).fill(0.5), [target]);
    const product = solution.map((value, index) =>
      rows.reduce((sum, row) => sum + row[index] * dot(row, solution), 0.5 * value),
    );
    expect(product).toEqual(near(target, 8));
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

it('recovers a logistic model, and comes close to an exact refit without a fold', () => {
  const random = createRandom(1);
  const truth = [0.5, 1.5, -1];
  const examples = Array.from({ length: 10_000 }, (_, index) => {
    const features = [1, ...normals(random, 2)];
    return { features, correct: Number(random.next() < sigmoid(dot(truth, features))), fold: index % 5, weight: 1 };
  });
  const { weights, without } = fitLogistic(examples, 3, 3, 5);
  truth.forEach((weight, index) => expect(Math.abs(weights[index] - weight)).toBeLessThan(0.1));
  expect(without[0]).toEqual(
    near(
      fitLogistic(
        examples.filter(({ fold }) => fold > 0),
        3,
        3,
        5,
      ).weights,
      2,
    ),
  );
});

it('uses an embedding only for a target that it predicts, and stays within what it has seen', () => {
  const random = createRandom(1);
  const rows = Array.from({ length: 300 }, () => normals(random, 41));
  const targets = [
    rows.map((row, index) => (index % 10 === 0 ? NaN : row[5])),
    rows.map((row) => row[0] + random.normal()),
  ];
  const [signal, surface] = fitRidge(rows, targets, 1, groupedFolds([...rows.keys()], 5, random)).map(({ all }) => all);
  expect(signal.weights[5]).toBeGreaterThan(0.7);
  expect(surface.weights).toHaveLength(1);
  expect(estimate(signal, Array(41).fill(1e6))).toBeLessThan(4);
});

it('draws a problem with few examples towards its relatives', () => {
  const regressions = [
    [1000, 1],
    [5, 3],
  ].map(([count, slope]) => {
    const regression = newRegression();
    for (let example = 0; example < count; example++) addExample(regression, [1], slope, 1);
    return regression;
  });
  expect(fitRelated(regressions, 500).flat()).toEqual(near([1, 1], 1));
  expect(fitRelated(regressions, 0).flat()).toEqual(near([1, 3], 5));
});
