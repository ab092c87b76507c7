import { createRandom } from '@daa/spec';
import { auroc, calibrationError, plattScaling } from '@daa/stats';
import { sigmoid } from '@daa/stats/maths';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createEncoder, lexicalEmbedder } from '../src/index.ts';
import { LAYERS, logitOf, mapLayers, randomNetwork } from '../src/network.ts';
import { lossOf } from '../src/train/fit.ts';
import { evaluateEncoder, trainEncoder } from '../src/train/index.ts';
import { gruLearner } from '../src/train/learners.ts';
import { embedExamples } from '../src/train/sequences.ts';
import { splitByGroup } from '../src/train/split.ts';
import { dot } from '../src/vectors.ts';
import { unpackWeights } from '../src/weights.ts';

const embedder = lexicalEmbedder();

describe('the GRU', () => {
  it('has the gradient that finite differences give, in every layer', async () => {
    const random = createRandom(1);
    const network = randomNetwork(embedder.size, random);
    for (const head of [network.mistake, network.difficulty]) head.set(head.map(() => random.normal()));
    const steps = ['Add 2 and 3.', 'Two and three make six.', 'So it is six.', 'Done.'];
    const [[sequence]] = await embedExamples([{ kind: 'sum', group: 'a', steps, firstMistake: 2 }], embedder);
    const learner = gruLearner(network);
    const gradient = mapLayers((layer) => new Float32Array(network[layer].length));
    learner.addGradient(sequence, gradient);

    for (const layer of LAYERS) {
      for (let trial = 0; trial < 3; trial++) {
        const direction = network[layer].map(() => random.normal());
        const lossAt = (distance) => {
          const moved = network[layer].map((weight, index) => weight + distance * direction[index]);
          return lossOf(gruLearner({ ...network, [layer]: moved }), [sequence]);
        };
        expect((lossAt(1e-3) - lossAt(-1e-3)) / 2e-3, layer).toBeCloseTo(dot(gradient[layer], direction), 2);
      }
    }
  });

  it('sees in training exactly what it sees in service, also past the window', async () => {
    const encoder = createEncoder();
    const network = unpackWeights(encoder.weights, embedder);
    const steps = Array.from({ length: 55 }, (_, step) => `Move ${'left '.repeat(step % 9)}`);
    const [windows] = await embedExamples([{ kind: 'walk', group: 'a', steps, firstMistake: null }], embedder);
    expect(windows).toHaveLength(3);
    for (const window of windows) {
      const states = gruLearner(network).features(window);
      for (const { position, traceSteps } of window.targets) {
        const { mistake } = await encoder.encode({ task: steps[0], steps: steps.slice(0, traceSteps), context: '' });
        expect(sigmoid(logitOf(network.mistake, states[position]))).toBe(mistake);
      }
    }
  });
});

describe('trainEncoder', () => {
  // A trace goes wrong when it ships before it pays, so neither length nor a bag of words can tell.
  const examples = Array.from({ length: 80 }, (_, index) => {
    const wrong = index % 2 === 1;
    const steps = wrong ? ['Order', 'Ship the goods', 'Take a payment'] : ['Order', 'Take a payment', 'Ship the goods'];
    return { kind: 'orders', group: `order ${index}`, steps, firstMistake: wrong ? 1 : null };
  });

  it('learns the order of steps, and repeats for a seed', async () => {
    const { weights, heldOut, examples: counts } = await trainEncoder(examples);
    expect(counts).toEqual({ training: 48, validation: 12, test: 20 });
    expect(heldOut[0]).toMatchObject({
      question: 'trace',
      count: 20,
      auroc: { encoder: 1, meanPooling: 0.5, characters: 0.5 },
    });
    const [row] = await evaluateEncoder(createEncoder({ weights }), examples);
    expect(row.calibrationError).toBeLessThan(0.1);
    expect((await trainEncoder(examples)).weights).toEqual(weights);
  });

  it('learns difficulty, and nothing from the labels of the test part', async () => {
    const questions = examples.map(({ kind, group }, index) => ({
      kind,
      group,
      steps: [index % 2 ? 'Prove it' : 'Greet me'],
      difficulty: index % 2 ? 0.8 : 0.1,
    }));
    const { weights } = await trainEncoder(questions);
    const complexityOf = async (task) =>
      (await createEncoder({ weights }).encode({ task, steps: [task], context: '' })).complexity;
    expect(await complexityOf('Prove it')).toBeCloseTo(0.8, 1);
    expect(await complexityOf('Greet me')).toBeCloseTo(0.1, 1);

    const parts = splitByGroup(questions, createRandom(1));
    const altered = questions.map((question, index) =>
      parts[index] === 'test' ? { ...question, difficulty: 0.5 } : question,
    );
    expect((await trainEncoder(altered)).weights).toEqual(weights);
  });

  it('keeps each task on one side of the split, and refuses too few', async () => {
    const parts = splitByGroup([...examples, ...examples], createRandom(2));
    expect(parts.slice(examples.length)).toEqual(parts.slice(0, examples.length));
    await expect(trainEncoder(examples.slice(0, 5))).rejects.toThrow('at least 20 different tasks');
  });
});

describe('metrics', () => {
  it('gives the AUROC that counting pairs gives', () => {
    const point = fc.record({ score: fc.integer({ min: -3, max: 3 }), label: fc.constantFrom(0, 0.25, 1) });
    const property = fc.property(fc.array(point), (points) => {
      let [wins, pairs] = [0, 0];
      for (const positive of points) {
        for (const negative of points) {
          const weight = positive.label * (1 - negative.label);
          pairs += weight;
          wins += (weight * (Math.sign(positive.score - negative.score) + 1)) / 2;
        }
      }
      expect(auroc(points)).toEqual(pairs === 0 ? undefined : expect.closeTo(wins / pairs, 9));
    });
    fc.assert(property, { seed: 1 });
  });

  it('does not let the errors of different bins cancel', () => {
    expect(
      calibrationError([
        { score: 0.2, label: 0 },
        { score: 0.8, label: 1 },
      ]),
    ).toBeCloseTo(0.2);
  });

  it('recovers the scaling of overconfident logits', () => {
    const points = [-20, -3, 0, 4, 9].map((logit) => ({ logit, label: sigmoid(0.25 * logit - 1), weight: 1e4 }));
    expect(plattScaling(points)).toEqual({ slope: expect.closeTo(0.25, 2), intercept: expect.closeTo(-1, 2) });
  });
});
