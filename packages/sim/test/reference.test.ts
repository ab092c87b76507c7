// The expected figures come from an independent implementation of the same simulator.
import { describe, expect, it } from 'vitest';
import {
  accuracyOnFrontier,
  BASELINES,
  checkErrorGrowth,
  correlateDivergence,
  divergenceRule,
  evaluatePolicy,
  pairedTTest,
  simulate,
  solveFrontier,
  solveOptimum,
  stratify,
} from '../src/index.ts';

const sample = { episodes: 20_000, seed: 1 };
/** Two 95% margins are about four standard errors, which leaves room for the reference's own. */
const MARGINS = 2;
const ROUNDING = 0.005;

function expectWithin(actual, expected, tolerance) {
  expect(Math.abs(actual - expected), `${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}

function expectSampled({ accuracy, cost, reward, margins }, expected) {
  expectWithin(100 * accuracy, expected.percent, 100 * MARGINS * margins.accuracy + ROUNDING);
  expectWithin(cost, expected.cost, MARGINS * margins.cost + ROUNDING);
  expectWithin(reward, expected.reward, MARGINS * margins.reward + ROUNDING);
}

it.each([
  ['printed', 'economy', 40.79, 10, -69.27, 413.6],
  ['printed', 'hybrid', 55.37, 40, -53.55, 412.9],
  ['printed', 'premium', 77.58, 100, -26.66, 409.9],
  ['printed', 'random', 87.04, 87.48, -1.94, 25.3],
  ['printed', 'alwaysVerify', 100, 200, -5.03, undefined],
  ['tables', 'economy', 40.79, 10, -69.27, 413.6],
  ['tables', 'random', 87.04, 42.51, 3.82, 25.3],
  ['tables', 'alwaysVerify', 100, 20, 18, undefined],
])('in the %s preset, %s agrees with the reference', (preset, name, percent, cost, reward, amplification) => {
  const summary = evaluatePolicy(BASELINES[name], { preset }, sample);
  expectSampled(summary, { percent, cost, reward });
  if (amplification) expectWithin(summary.amplification / amplification, 1, 0.15);
  else expect(summary.amplification).toBeUndefined();
});

describe('the optimum', () => {
  it.each([
    ['printed', 0.1, 96.55, 46.12, 17.518],
    ['printed', 0.3, 94.47, 38.66, 18.276],
    ['printed', 0.5, 91.41, 33.41, 19.41],
    ['printed', 0.7, 88.29, 29.79, 20.828],
    ['printed', 1, 84.5, 26.59, 23.284],
    ['tables', 0.1, 97.52, 12.96, 18.451],
    ['tables', 0.3, 96.76, 11.99, 20.647],
    ['tables', 0.5, 96.42, 11.86, 22.887],
    ['tables', 0.7, 95.98, 11.74, 25.161],
    ['tables', 1, 95.28, 11.62, 28.622],
  ])('in the %s preset at cost weight %d agrees with the reference', (preset, costWeight, percent, cost, reward) => {
    const { expected } = solveOptimum({ preset, costWeight });
    expectWithin(100 * expected.accuracy, percent, 0.05);
    expectWithin(expected.cost, cost, 0.05);
    expectWithin(expected.reward, reward, 0.01);
  });

  it.each([{}, { preset: 'tables' }, { domain: 'finance' }, { without: 'retry' }])(
    'earns what it expects with %o',
    (options) => {
      const { policy, expected } = solveOptimum(options);
      expectSampled(evaluatePolicy(policy, options, sample), { ...expected, percent: 100 * expected.accuracy });
    },
  );

  it.each([
    ['printed', { 11.19: 46.02, 20: 71.88, 30: 88.51, 40: 95.23, 60: 98.36 }],
    ['tables', { 10.25: 58.12, 11.19: 90.81, 12: 96.79, 15: 98.66 }],
  ])('has the reference frontier in the %s preset', (preset, percents) => {
    const frontier = solveFrontier({ preset });
    for (const [cost, percent] of Object.entries(percents)) {
      expectWithin(100 * accuracyOnFrontier(frontier, Number(cost)), percent, 0.15);
    }
    expect(accuracyOnFrontier(frontier, 6.5)).toBeUndefined();
  });
});

describe('the probe', () => {
  it('lets a threshold rule reach the reference figures', () => {
    const { accuracy, cost } = evaluatePolicy(divergenceRule(0.3), { preset: 'tables' }, { episodes: 5000, seed: 1 });
    expectWithin(100 * accuracy, 84.25, 0.4);
    expectWithin(cost, 11.06, 0.04);
  });

  it('correlates with the error as in the reference', () => {
    const { pearson, spearman } = correlateDivergence(BASELINES.economy, {}, { episodes: 2000, seed: 1 });
    expectWithin(pearson, 0.26, 0.03);
    expectWithin(spearman, 0.92, 0.02);
  });
});

it('bears out Proposition 1', () => {
  const { predicted, simulated, margin } = checkErrorGrowth('economy', 0.5, sample);
  expect(predicted).toBeCloseTo((0.045 * (468.574 - 1)) / 0.36, 2);
  expectWithin(simulated, predicted, MARGINS * margin);
});

it('gives a paired t-test worked out by hand', () => {
  const outcomes = (rewards) => rewards.map((reward) => ({ reward }));
  // The differences are 1, 2 and 3. At two degrees of freedom, p = 1 - t / sqrt(2 + t^2).
  expect(pairedTTest(outcomes([2, 7, 3]), outcomes([1, 5, 0]), 'reward')).toEqual({
    difference: 2,
    t: expect.closeTo(Math.sqrt(12), 8),
    p: expect.closeTo(1 - Math.sqrt(12 / 14), 6),
  });
  expect(pairedTTest(outcomes([1, 2]), outcomes([1, 2]), 'reward')).toMatchObject({ t: 0, p: expect.closeTo(1, 6) });
});

it('puts each episode in one band of complexity', () => {
  const strata = stratify(simulate(BASELINES.economy, {}, { episodes: 400, seed: 1 }).outcomes, [0.1, 0.5, 0.9, 1]);
  expect(strata.map(({ from }) => from)).toEqual([0.1, 0.5]);
  expect(strata[0].episodes + strata[1].episodes).toBe(400);
  expect(strata[0].accuracy).toBeGreaterThan(strata[1].accuracy);
});
