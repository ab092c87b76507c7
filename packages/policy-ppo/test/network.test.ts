import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createNetwork, createRandom, networkSchema } from '../src/index.ts';
import { loadKernels } from '../src/train/backend.ts';
import { BatchedNetwork } from '../src/train/batched-network.ts';
import { toParameters, toWeights, zeroParameters } from '../src/weights.ts';

const weights = {
  version: 1,
  featureCount: 2,
  actionCount: 2,
  layers: [
    { weights: [1, -1, 2, 1], biases: [0, -3] },
    { weights: [1, 0, 2, 5, 5, 5], biases: [0, 1, 0.5] },
  ],
} as const;

describe('createNetwork', () => {
  const network = createNetwork(networkSchema.parse(weights));

  it('matches a pass worked out by hand', () => {
    // The hidden layer is relu([1 + 2, -1 + 1 - 3]) = [3, 0].
    expect(network.evaluate([1, 1])).toEqual({ logits: Float32Array.of(3, 1), value: 6.5 });
    expect(network.probabilities([1, 1])[0]).toBeCloseTo(1 / (1 + Math.exp(-2)), 6);
  });

  it('is greedy without a generator, and samples with one', () => {
    const random = createRandom(1);
    const draws = Array.from({ length: 5000 }, () => network.act([1, 1], undefined, random));
    expect(network.act([1, 1])).toBe(0);
    expect(draws.filter((action) => action === 1).length / draws.length).toBeCloseTo(0.119, 1.5);
  });

  it('never takes a masked action, however likely', () => {
    expect(network.act([1000, 1000], [0, 1])).toBe(1);
    expect([...network.probabilities([1000, 1000], [false, true])]).toEqual([0, 1]);
  });

  it('names what is wrong with its input', () => {
    expect(() => network.act([1])).toThrow('takes 2 features, but was given 1');
    expect(() => network.act([1, 1], [1])).toThrow('the mask has 1');
    expect(() => network.act([1, 1], [0, 0])).toThrow('allows no action');
    for (const feature of [NaN, Infinity, -Infinity]) expect(() => network.act([0, feature])).toThrow('not a finite');
  });
});

it('refuses weights whose layers do not fit together', () => {
  const [issue] = networkSchema.safeParse({ ...weights, featureCount: 3 }).error.issues;
  expect(issue).toMatchObject({ path: ['layers', 0, 'weights'], message: 'expected 6 numbers, found 4' });
  expect(networkSchema.safeParse({ ...weights, actionCount: 3 }).success).toBe(false);
});

it('gives the same outputs in inference as in training, for any shape and after a trip through JSON', async () => {
  const kernels = await loadKernels('wasm');
  const shapes = fc.array(fc.integer({ min: 2, max: 11 }), { minLength: 2, maxLength: 4 });
  const property = fc.property(shapes, fc.nat(), (widths, seed) => {
    const random = createRandom(seed);
    const parameters = zeroParameters(widths);
    parameters.values.set(parameters.values.map(() => random.normal() / 2));
    const features = new Float32Array(widths[0]).map(() => random.normal());
    const saved = networkSchema.parse(JSON.parse(JSON.stringify(toWeights(parameters))));
    expect(toParameters(saved).values).toEqual(parameters.values);

    const { logits, value } = createNetwork(saved).evaluate(features);
    new BatchedNetwork(kernels, parameters).withForward((forward) => {
      expect([...forward(features)]).toEqual([...logits, value].map((output) => expect.closeTo(output, 4)));
    });
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
