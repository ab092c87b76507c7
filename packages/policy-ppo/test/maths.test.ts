import { adamStep, createAdamState } from '@daa/stats';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../src/index.ts';
import { networkOver } from '../src/network.ts';
import { estimateAdvantages } from '../src/train/advantages.ts';
import { defaultBackend, loadKernels } from '../src/train/backend.ts';
import { BatchedNetwork } from '../src/train/batched-network.ts';
import { DEFAULT_HYPERPARAMETERS } from '../src/train/index.ts';
import { minibatches } from '../src/train/minibatches.ts';
import { supervisedLoss } from '../src/train/supervised.ts';
import { ppoLoss } from '../src/train/update.ts';
import { zeroParameters } from '../src/weights.ts';

const closeTo = (values, digits = 5) => values.map((value) => expect.closeTo(value, digits));

describe('advantages', () => {
  const estimate = (
    { envCount = 1, rewards, values, ended, endValues },
    settings = { discount: 0.5, gaeLambda: 0.5 },
  ) => {
    const trajectories = {
      envCount,
      rewards: Float32Array.from(rewards),
      values: Float32Array.from(values),
      ended: Uint8Array.from(ended),
      endValues: Float32Array.from(endValues),
    };
    const { advantages, returns } = estimateAdvantages(trajectories, settings);
    return { advantages: [...advantages], returns: [...returns] };
  };
  const steps = { rewards: [1, 2, 3], values: [2, 4, 2, 8] };

  it('bootstraps from the state where the rollout stopped', () => {
    // The residuals are 1 + 2 - 2 = 1, 2 + 1 - 4 = -1 and 3 + 4 - 2 = 5, and each carries a quarter back.
    expect(estimate({ ...steps, ended: [0, 0, 0], endValues: [0, 0, 0] })).toEqual({
      advantages: [1.0625, 0.25, 5],
      returns: [3.0625, 4.25, 7],
    });
  });

  it('carries nothing across a termination', () => {
    // The second residual is now 2 + 0 - 4 = -2.
    expect(estimate({ ...steps, ended: [0, 1, 0], endValues: [0, 0, 0] }).advantages).toEqual([0.5, -2, 5]);
  });

  it("takes a truncated episode's own last value, and not the next episode's first", () => {
    // The second residual is now 2 + 5 - 4 = 3.
    expect(estimate({ ...steps, ended: [0, 1, 0], endValues: [0, 10, 0] }).advantages).toEqual([1.75, 3, 5]);
  });

  it('keeps environments apart', () => {
    const both = { rewards: [1, 1, 2, 2, 3, 3], values: [2, 2, 4, 4, 2, 2, 8, 8], ended: [0, 0, 0, 1, 0, 0] };
    const { advantages } = estimate({ envCount: 2, ...both, endValues: [0, 0, 0, 0, 0, 0] });
    expect(advantages).toEqual([1.0625, 0.5, 0.25, -2, 5, 5]);
  });

  it('gives plain discounted returns at lambda 1, whatever the values', () => {
    const small = fc.integer({ min: -5, max: 5 });
    const property = fc.property(fc.array(fc.tuple(small, small), { minLength: 1 }), (pairs) => {
      const rewards = pairs.map(([reward]) => reward);
      const ended = pairs.map((_, step) => Number(step === pairs.length - 1));
      const episode = {
        rewards,
        values: [...pairs.map(([, value]) => value), 99],
        ended,
        endValues: ended.map(() => 0),
      };
      const expected = rewards.reduceRight((later, reward) => reward + 0.9 * later, 0);
      expect(estimate(episode, { discount: 0.9, gaeLambda: 1 }).returns[0]).toBeCloseTo(expected, 3);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe.each(['wasm', 'node'])('gradients on %s', (backend) => {
  const check = it.skipIf(backend === 'node' && defaultBackend() !== 'node');
  const [ROWS, FEATURES, ACTIONS] = [12, 4, 3];
  const random = createRandom(3);
  const normals = (count) => new Float32Array(count).map(() => random.normal());
  const rows = random.shuffle(Int32Array.from({ length: ROWS }, (_, row) => row));
  const features = normals(ROWS * FEATURES);
  const masks = Array.from({ length: ROWS }, (_, row) => [1, 1, row % 3 ? 1 : 0]);

  /** Compares the backward pass with finite differences through the plain forward pass, for every weight. */
  async function expectNumericalGradient(loss) {
    const parameters = zeroParameters([FEATURES, 6, 5, ACTIONS + 1]);
    parameters.values.set(normals(parameters.values.length).map((value) => value / 2));
    const network = networkOver(parameters);
    const lossWith = (index, value) => {
      parameters.values[index] = value;
      const outputs = Array.from(rows, (_, row) =>
        network.evaluate(features.subarray(row * FEATURES, (row + 1) * FEATURES)),
      );
      return loss(Float32Array.from(outputs.flatMap(({ logits, value }) => [...logits, value])));
    };
    const step = 2 ** -11;
    const gradient = new BatchedNetwork(await loadKernels(backend), parameters).gradient(features, loss);
    expect(gradient.filter((slope) => Math.abs(slope) > 0.01).length).toBeGreaterThan(gradient.length / 2);
    [...parameters.values].forEach((value, index) => {
      const [above, below, here] = [step, -step, 0].map((change) => lossWith(index, value + change));
      // A step may cross a ReLU's corner on one side, and the other side then has the true slope.
      const misses = [above - here, here - below].map((rise) => Math.abs(rise / step - gradient[index]));
      expect(Math.min(...misses), `weight ${index}`).toBeLessThan(1e-3);
    });
  }

  check('of the PPO loss agree with finite differences, clipped and not', async () => {
    const settings = { ...DEFAULT_HYPERPARAMETERS, entropyWeight: 0.3 };
    const experience = {
      masks: Uint8Array.from(masks.flat()),
      actions: Int32Array.from(rows, () => random.integer(2)),
      logProbabilities: normals(ROWS).map((value) => value / 4 - 1),
      advantages: normals(ROWS),
      returns: normals(ROWS),
    };
    let terms;
    await expectNumericalGradient((outputs) => {
      terms = ppoLoss(outputs, rows, experience, settings);
      return terms.policyLoss + settings.valueWeight * terms.valueLoss - settings.entropyWeight * terms.entropy;
    });
    expect(terms.clipFraction).toBeGreaterThan(0.1);
    expect(terms.clipFraction).toBeLessThan(0.99);
  });

  check('of the supervised loss agree with finite differences', async () => {
    const targets = masks.map((mask) => mask.map((allowed) => allowed * random.next()));
    const examples = { features: [], masks, targets, values: normals(ROWS) };
    await expectNumericalGradient((outputs) => supervisedLoss(outputs, rows, examples, 0.5));
  });
});

it('gives the PPO terms worked out by hand', () => {
  // Both rows are now uniform over two actions, and took action 0 at a chance of a quarter, so the ratio is 2.
  const experience = {
    masks: Uint8Array.of(1, 1, 1, 1),
    actions: Int32Array.of(0, 0),
    logProbabilities: Float32Array.of(Math.log(0.25), Math.log(0.25)),
    advantages: Float32Array.of(1, -1),
    returns: Float32Array.of(1, 3),
  };
  const terms = ppoLoss(new Float32Array(6), Int32Array.of(0, 1), experience, DEFAULT_HYPERPARAMETERS);
  const { policyLoss, valueLoss, entropy, kl, clipFraction } = terms;
  expect([policyLoss, valueLoss, entropy, kl, clipFraction]).toEqual(
    closeTo([(2 - 1.2) / 2, 5, Math.LN2, 1 - Math.LN2, 1]),
  );
});

describe('Adam', () => {
  it('takes the two steps worked out by hand', () => {
    const [values, state] = [Float32Array.of(1), createAdamState(1)];
    const settings = { learningRate: 0.1, maxGradientNorm: 100 };
    adamStep(values, Float32Array.of(2), state, settings);
    expect(values[0]).toBeCloseTo(0.9, 5);
    adamStep(values, Float32Array.of(-1), state, settings);
    expect(values[0]).toBeCloseTo(0.9 - (0.1 * (0.08 / 0.19)) / Math.sqrt(0.004996 / 0.001999), 5);
  });

  it('clips the gradient as a whole, and refuses one that is not finite', () => {
    const state = createAdamState(2);
    const settings = { learningRate: 0.1, maxGradientNorm: 0.5 };
    adamStep(new Float32Array(2), Float32Array.of(3, 4), state, settings);
    expect([...state.means]).toEqual(closeTo([0.03, 0.04]));
    expect(() => adamStep(new Float32Array(2), Float32Array.of(NaN, 0), state, settings)).toThrow('diverged');
  });
});

it('deals every row into exactly one minibatch', () => {
  const property = fc.property(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 70 }), (count, size) => {
    const features = Float32Array.from({ length: count }, (_, row) => row);
    const seen = [];
    for (const batch of minibatches(features, 1, size, createRandom(count))) {
      expect(batch.rows.length).toBeLessThanOrEqual(size);
      expect([...batch.features]).toEqual([...batch.rows]);
      seen.push(...batch.rows);
    }
    expect(seen.sort((first, second) => first - second)).toEqual([...features]);
  });
  fc.assert(property, { seed: 1 });
});
