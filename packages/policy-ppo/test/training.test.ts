import { checkEnv } from '@daa/spec/testing';
import { describe, expect, it } from 'vitest';
import { createNetwork } from '../src/index.ts';
import { loadKernels } from '../src/train/backend.ts';
import { checkpointSchema, fitSupervised, PAPER_HYPERPARAMETERS, trainPpo } from '../src/train/index.ts';
import { corridor, maskedPrizes, matchTheCue, treadmill } from './toy-envs.ts';

const SMALL = { hiddenSizes: [16], envCount: 8, stepsPerEnv: 16, learningRate: 0.01 };
const CUES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

const train = (options) =>
  trainPpo({
    createEnv: matchTheCue,
    seed: 1,
    totalSteps: 1280,
    backend: 'wasm',
    ...options,
    hyperparameters: { ...SMALL, ...options.hyperparameters },
  });

it.each([matchTheCue, corridor, maskedPrizes])('has a toy task that meets the contract: %o', (createEnv) => {
  expect(() => checkEnv(createEnv)).not.toThrow();
});

describe('trainPpo learns', () => {
  it.each([1, 2, 3])('to follow a cue, with seed %i', async (seed) => {
    const { weights, history } = await train({ seed, totalSteps: 6000 });
    expect(CUES.map((cue) => createNetwork(weights).act(cue))).toEqual([0, 1, 2]);
    expect(history[0].episodeReward).toBeLessThan(2.5);
    expect(history.at(-1).episodeReward).toBeGreaterThan(4.5);
  });

  it("with the paper's hyperparameters", async () => {
    const { weights } = await train({ totalSteps: 4000, hyperparameters: PAPER_HYPERPARAMETERS });
    expect(CUES.map((cue) => createNetwork(weights).act(cue))).toEqual([0, 1, 2]);
  });

  it('to pass up a small reward for a later, larger one', async () => {
    const { history } = await train({ createEnv: corridor, totalSteps: 6000 });
    expect(history.at(-1).episodeReward).toBeGreaterThan(0.9);
  });

  it('the best of the allowed actions', async () => {
    const network = createNetwork((await train({ createEnv: maskedPrizes, totalSteps: 4000 })).weights);
    expect([network.act([1], [0, 1, 1]), network.act([1], [1, 1, 0])]).toEqual([2, 1]);
  });

  it.each([
    ['terminated', 1],
    ['truncated', 2],
  ])('that a %s step is worth %i', async (ending, value) => {
    const options = { createEnv: () => treadmill(ending), totalSteps: 4000, hyperparameters: { discount: 0.5 } };
    expect(createNetwork((await train(options)).weights).evaluate([1]).value).toBeCloseTo(value, 1);
  });

  it('values that explain the returns', async () => {
    const { history } = await train({ createEnv: corridor, totalSteps: 12_000, hyperparameters: { discount: 0.9 } });
    expect(history[0].explainedVariance).toBeLessThan(0.2);
    expect(history.at(-1).explainedVariance).toBeGreaterThan(0.5);
  });
});

describe('a run', () => {
  it('repeats with its seed, differs with another, and leaks no tensor', async () => {
    const { tf } = await loadKernels('wasm');
    const tensors = tf.memory().numTensors;
    const [first, again, other] = await Promise.all([train({}), train({}), train({ seed: 2 })]);
    expect(again).toEqual(first);
    expect(other.weights).not.toEqual(first.weights);
    expect(tf.memory().numTensors).toBe(tensors);
  });

  it('resumes from any checkpoint, in mid-episode too, to the very same result', async () => {
    const saved = [];
    const options = { milestones: 3, evaluate: (network) => network.probabilities(CUES[0])[0] };
    const whole = await train({
      ...options,
      onCheckpoint: (checkpoint) => void saved.push(JSON.stringify(checkpoint)),
    });
    const checkpoints = saved.map((text) => checkpointSchema.parse(JSON.parse(text)));
    expect(checkpoints.map(({ history }) => history.length)).toEqual([4, 7, 10]);
    expect(checkpoints[0].episodes[0].actions).toHaveLength(4);
    for (const resume of checkpoints) expect(await train({ ...options, resume })).toStrictEqual(whole);

    const [resume] = checkpoints;
    await expect(train({ resume, seed: 2 })).rejects.toThrow('made with seed 1, but this run has 2');
    await expect(train({ resume, hyperparameters: { epochs: 1 } })).rejects.toThrow('epochs 4, but this run has 1');
    await expect(train({ resume, createEnv: corridor })).rejects.toThrow('3 features and 3 actions');
    const damaged = { ...resume, optimizer: { ...resume.optimizer, means: [0] } };
    await expect(train({ resume: damaged })).rejects.toThrow('optimizer: expected one average for each weight');
  });

  it('returns the best checkpoint, and not the last', async () => {
    const scores = [1, 2, 9, 3, 4];
    const checkpoints = [];
    const onCheckpoint = (checkpoint) => void checkpoints.push(checkpoint);
    const { weights, score } = await train({ milestones: 4, evaluate: () => scores.shift(), onCheckpoint });
    expect(score).toBe(9);
    expect(weights).toEqual(checkpoints[1].weights);
    expect(weights).not.toEqual(checkpoints[3].weights);
  });

  it('stops when aborted', async () => {
    const controller = new AbortController();
    const logs = [];
    const onUpdate = (log) => logs.push(log) === 2 && controller.abort();
    await expect(train({ signal: controller.signal, onUpdate })).rejects.toThrow('aborted');
    expect(logs).toHaveLength(2);
  });

  const altered = (change) => () => {
    const env = matchTheCue();
    return { ...env, step: (action) => ({ ...env.step(action), ...change }) };
  };
  const shared = matchTheCue();

  it.each([
    [{ hyperparameters: { discount: 2 } }, 'hyperparameters.discount'],
    [{ hyperparameters: { gamma: 0.9 } }, 'gamma'],
    [{ totalSteps: 0 }, 'totalSteps'],
    [{ evaluate: () => NaN }, 'evaluate must return a finite number'],
    [{ createEnv: () => shared }, 'a new environment each time'],
    [{ createEnv: altered({ reward: NaN }) }, 'a reward of NaN'],
    [{ createEnv: altered({ features: new Float32Array(2) }) }, 'declares 3 features'],
    [{ createEnv: altered({ features: Float32Array.of(NaN, 0, 0) }) }, 'features and rewards are finite'],
  ])('refuses %o', (options, message) => expect(train(options)).rejects.toThrow(message));
});

describe('fitSupervised', () => {
  const examples = {
    features: CUES,
    masks: [
      [1, 1, 1],
      [1, 1, 0],
      [1, 1, 1],
    ],
    targets: [
      [0.7, 0.2, 0.1],
      [0.4, 0.6, 0],
      [0, 0, 1],
    ],
    values: [1, -1, 0.5],
  };
  const fit = (options = {}) =>
    fitSupervised({
      ...examples,
      seed: 1,
      hiddenSizes: [16],
      epochs: 300,
      learningRate: 0.03,
      backend: 'wasm',
      ...options,
    });

  it('fits the probabilities and the values', async () => {
    const network = createNetwork(await fit());
    CUES.forEach((cue, row) => {
      const expected = examples.targets[row].map((target) => expect.closeTo(target, 1.5));
      expect([...network.probabilities(cue, examples.masks[row])]).toEqual(expected);
      expect(network.evaluate(cue).value).toBeCloseTo(examples.values[row], 1.5);
    });
  });

  it('gives PPO a start, which it keeps unless it finds better', async () => {
    const initial = await fit({ hiddenSizes: [] });
    const { weights, history } = await train({ initial, evaluate: () => 0 });
    expect(history[0].episodeReward).toBeGreaterThan(2.5);
    expect(weights).toEqual(initial);
  });

  it.each([
    [{ features: [] }, 'no examples'],
    [{ values: [1] }, 'values: expected 3 entries, found 1'],
    [{ features: [CUES[0], [1], CUES[2]] }, 'features[1]: expected 3 entries'],
    [{ targets: [CUES[0], CUES[2], CUES[2]] }, 'targets[1][2]: the action is masked'],
  ])('refuses %o', (options, message) => expect(fit(options)).rejects.toThrow(message));
});
