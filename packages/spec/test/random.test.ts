import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '@daa/spec';

const draw = (random, count) => Array.from({ length: count }, () => random.next());

test('a saved state carries on with the same draws', () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const random = createRandom(seed);
      draw(random, 7);
      const resumed = createRandom(random.state());
      expect(draw(resumed, 20)).toEqual(draw(random, 20));
      expect(draw(createRandom(seed), 3)).not.toEqual(draw(createRandom(seed + 1), 3));
    }),
    { seed: 1 },
  );
});

test('normal draws have mean 0 and variance 1', () => {
  const random = createRandom(1);
  const values = Array.from({ length: 100_000 }, () => random.normal());
  expect(values.reduce((sum, value) => sum + value) / values.length).toBeCloseTo(0, 1);
  expect(values.reduce((sum, value) => sum + value ** 2, 0) / values.length).toBeCloseTo(1, 1);
});

test('a shuffle gives every order equally often', () => {
  const random = createRandom(2);
  const counts = Object.values(Object.groupBy(Array.from({ length: 12_000 }), () => random.shuffle([1, 2, 3]).join()));
  expect(counts).toHaveLength(6);
  for (const group of counts) expect(Math.abs(group.length - 2000)).toBeLessThan(150);
});
