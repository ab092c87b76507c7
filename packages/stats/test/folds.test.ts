import { createRandom } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { fitRidge, groupedFolds, splitGroups } from '../src/index.ts';

it('never divides a group between folds or parts', () => {
  const property = fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 100 }), fc.nat(), (names, seed) => {
    const { of } = groupedFolds(names, 5, createRandom(seed));
    expect(of).toEqual(names.map((name) => of[names.indexOf(name)]));
    expect(new Set(of).size).toBe(Math.min(5, new Set(names).size));
    const parts = splitGroups([...names.keys()], [0.25, 0.5], createRandom(seed));
    expect(parts.flat().sort()).toEqual([...names.keys()].sort());
    expect(parts[0]).toHaveLength(Math.ceil(names.length / 4));
  });
  fc.assert(property, { seed: 1 });
});

it('finds nothing to learn in copies of noise, once the copies share a fold', () => {
  const random = createRandom(1);
  const originals = Array.from({ length: 40 }, () => Array.from({ length: 61 }, () => random.normal()));
  const rows = originals.flatMap((row) => Array(5).fill(row));
  const [features, noise] = [rows.map((row) => row.slice(1)), rows.map((row) => row[0])];
  const used = (folds) => fitRidge(features, [noise], 1, folds)[0].all.weights.length;
  expect(used({ count: 5, of: rows.map((_, row) => row % 5) })).toBe(60);
  expect(used(groupedFolds(rows, 5, random))).toBe(1);
});
