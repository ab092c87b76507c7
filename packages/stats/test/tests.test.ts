import {
  binomialCdf,
  binomialMass,
  clopperPearson,
  clusteredCounts,
  mcNemar,
  nonInferiorityPValue,
  pairedBootstrap,
} from '../src/index.ts';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';

const repeat = (value, count) => new Array(count).fill(value);

describe('intervals', () => {
  it('gives the closed form of the exact interval when nothing was seen', () => {
    expect(clopperPearson(0, 50).high).toBeCloseTo(1 - 0.025 ** (1 / 50), 6);
    expect(clopperPearson(50, 50)).toEqual({ low: expect.closeTo(0.025 ** (1 / 50), 6), high: 1 });
  });

  it('leaves 2.5% beyond the upper end of an exact interval', () => {
    const property = fc.property(fc.nat(300), fc.integer({ min: 1, max: 20_000 }), (successes, failures) => {
      const { high } = clopperPearson(successes, successes + failures);
      const masses = Array.from({ length: successes + 1 }, (_, count) =>
        binomialMass(count, successes + failures, high),
      );
      expect(masses.reduce((sum, mass) => sum + mass)).toBeCloseTo(0.025, 4);
    });
    fc.assert(property, { seed: 1 });
  });

  it('keeps the binomial tail accurate for large samples', () => {
    expect(binomialCdf(25_000, 50_001, 0.5)).toBeCloseTo(0.5, 3);
  });

  it('bootstraps differences, so that what two methods share cancels', () => {
    const shared = Array.from({ length: 400 }, (_, index) => index * 100);
    const shifted = shared.map((value, index) => value + (index % 2));
    const { value, low, high } = pairedBootstrap(shifted, shared);
    expect(value).toBe(0.5);
    expect(high - low).toBeCloseTo(2 * 1.96 * 0.025, 1);
    expect(() => pairedBootstrap([1], [])).toThrow('same, non-zero length');
  });
});

describe('paired tests', () => {
  it("gives McNemar's exact p-value", () => {
    const first = [...repeat(true, 9), false, ...repeat(true, 30)];
    const second = [...repeat(false, 9), true, ...repeat(true, 30)];
    expect(mcNemar(first, second)).toBeCloseTo(22 / 1024, 6);
    expect(mcNemar(first, first)).toBe(1);
  });

  it('counts steps that always go together as one', () => {
    const method = [...repeat(false, 10), ...repeat(true, 90)];
    expect(clusteredCounts(method, repeat(true, 100), repeat(1, 100))).toEqual({
      questions: 100,
      worse: 10,
      better: 0,
    });
    const { questions, worse } = clusteredCounts(method, repeat(true, 100), repeat(10, 10));
    expect(questions).toBeLessThanOrEqual(11);
    expect(worse / questions).toBeGreaterThanOrEqual(0.1);
  });

  it('needs about 150 flawless questions to rule out a loss of two points', () => {
    expect(nonInferiorityPValue({ questions: 140, worse: 0, better: 0 }, 0.02)).toBeGreaterThan(0.05);
    expect(nonInferiorityPValue({ questions: 160, worse: 0, better: 0 }, 0.02)).toBeLessThan(0.05);
  });

  it.each([
    [60, 0.1],
    [550, 0.02],
    [100, 0],
  ])('rejects a true loss at most 5% of the time, by enumeration: %i questions, margin %f', (questions, margin) => {
    const rejected = [];
    for (let better = 0; better < Math.min(60, questions / 2); better++) {
      for (let worse = 0; nonInferiorityPValue({ questions, worse, better }, margin) <= 0.05; worse++) {
        rejected.push({ worse, better });
      }
    }
    const sizes = [0, 0.001, 0.003, 0.01, 0.02, 0.035, 0.05].map((betterRate) =>
      rejected
        .map(
          ({ worse, better }) =>
            binomialMass(better, questions, betterRate) *
            binomialMass(worse, questions - better, (betterRate + margin) / (1 - betterRate)),
        )
        .reduce((sum, chance) => sum + chance),
    );
    expect(Math.max(...sizes)).toBeLessThanOrEqual(0.05);
    expect(Math.max(...sizes)).toBeGreaterThan(0.035);
  });
});
