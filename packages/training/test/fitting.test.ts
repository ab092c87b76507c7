import { createDiversity } from '@daa/diversity';
import { createEngine } from '@daa/engine';
import { parsePolicyFile, policyFrom } from '@daa/router';
import { replayModels } from '@daa/providers';
import { requestOf } from '@daa/spec';
import { mean } from '@daa/stats';
import { beforeAll, describe, expect, it } from 'vitest';
import { COST_WEIGHTS, fitPolicies, prepareDataset, replayPolicy } from '../src/index.ts';
import { kindEncoder, PREMIUM, range, recordMixedWork } from './mixed-work.ts';

const questions = recordMixedWork(700);
const [training, unseen] = [range(0, 300), range(300, 700)];
const prepare = (list) => prepareDataset(list, { premium: PREMIUM, encoder: kindEncoder });
const quickFit = async (data, rows, options = {}) =>
  (await fitPolicies(data, rows, { seed: 1, costWeights: [0.15], ablation: 'no-ppo', ...options }))[0];
const accuracyOf = (outcomes) => mean(outcomes.map(({ correct }) => Number(correct)));
const costOf = (outcomes) => mean(outcomes.map(({ costUsd }) => costUsd));
const decisionsOf = (outcomes) => outcomes.map(({ called, chosen }) => ({ called, chosen }));

async function serve(file, list) {
  const models = replayModels(list).map((model) => ({ ...model, price: undefined }));
  const engine = createEngine({
    premium: models.find(({ name }) => name === PREMIUM),
    economy: models.filter(({ name }) => name !== PREMIUM),
    // Without its ladder, so that no audit is drawn.
    policy: { ...policyFrom(parsePolicyFile(JSON.parse(JSON.stringify(file)), 'policy')), ladder: undefined },
    encoder: kindEncoder,
    diversity: createDiversity(),
  });
  const results = [];
  for (const question of list) results.push(await engine.step(requestOf(question)));
  return results;
}

let dataset, files, middling;
beforeAll(async () => {
  dataset = await prepare(questions);
  files = await fitPolicies(dataset, training, { seed: 1 });
  middling = files[COST_WEIGHTS.indexOf(0.15)];
});

describe('fitted to 300 questions', () => {
  it('keeps premium accuracy on unseen work for under half of the cost', () => {
    const outcomes = replayPolicy(dataset, middling, unseen);
    expect(accuracyOf(outcomes)).toBeGreaterThan(0.96);
    expect(costOf(outcomes)).toBeLessThan(0.004);
  });

  it('sends work that cheap models agree on wrongly to the premium model, and never asks a useless model', () => {
    const outcomes = replayPolicy(dataset, middling, unseen);
    expect(outcomes.filter((_, index) => index % 4 === 0).every(({ chosen }) => chosen === PREMIUM)).toBe(true);
    expect(middling.pins.models).not.toContain('useless');
  });

  it('spends less as cost weighs more', () => {
    const [careful, cheap] = [files[0], files.at(-1)].map((file) => costOf(replayPolicy(dataset, file, unseen)));
    expect(cheap).toBeLessThan(careful / 4);
  });

  it('estimates its own accuracy and cost, and says which method it follows', () => {
    const outcomes = replayPolicy(dataset, middling, unseen);
    expect(Math.abs(middling.estimate.accuracy - accuracyOf(outcomes))).toBeLessThan(0.03);
    expect(middling.estimate.costUsd / costOf(outcomes)).toBeCloseTo(1, 0);
    expect(middling.note).toMatch(/^It follows/);
  });
});

describe('replay and service', () => {
  const rows = unseen.slice(0, 80);
  const served = rows.map((row) => questions[row]);

  it('make the same decisions at the same cost', async () => {
    for (const file of files) {
      const [replayed, live] = [replayPolicy(dataset, file, rows), await serve(file, served)];
      expect(decisionsOf(live)).toEqual(decisionsOf(replayed));
      expect(costOf(live)).toBeCloseTo(costOf(replayed), 10);
    }
  });

  it('ignore labels, ids, tags, and all that was recorded of calls that were not made', async () => {
    const before = replayPolicy(dataset, middling, rows);
    const altered = served.map((question, index) => {
      const answers = Object.entries(question.answers).map(([model, answer]) => {
        const calls = before[index].called.filter((name) => name === model).length;
        const [first, ...samples] = [answer, ...(answer.samples ?? [])].map((sample, place) => ({
          ...(place < calls ? sample : { text: 'The answer is 7.', inputTokens: 999, outputTokens: 999, costUsd: 5 }),
          correct: !sample.correct,
        }));
        return [model, { ...first, samples }];
      });
      return { ...question, id: `other${index}`, tags: ['x'], expected: '7', answers: Object.fromEntries(answers) };
    });
    expect(new Set(before.map(({ called }) => called.length)).size).toBeGreaterThan(1);
    const after = replayPolicy(await prepare(altered), middling, [...altered.keys()]);
    expect(decisionsOf(after)).toEqual(decisionsOf(before));
    expect(decisionsOf(await serve(middling, altered))).toEqual(decisionsOf(before));
  });
});

describe('fitPolicies', () => {
  it('repeats for a seed, whatever the rows that it was not given hold', async () => {
    const other = await prepare([...questions.slice(0, 100), ...recordMixedWork(100, 2)]);
    expect(await quickFit(other, range(0, 100))).toEqual(await quickFit(dataset, range(0, 100)));
  });

  it('needs no encoder in one ablation, and does worse without comparing answers in another', async () => {
    const value = (file) => {
      const outcomes = replayPolicy(dataset, file, unseen);
      return accuracyOf(outcomes) - 15 * costOf(outcomes);
    };
    const blind = await quickFit(dataset, training, { ablation: 'no-encoder' });
    const deaf = await quickFit(dataset, training, { ablation: 'no-divergence' });
    expect(blind.pins.encoder).toBeUndefined();
    expect(decisionsOf(await serve(blind, questions.slice(0, 20)))).toEqual(
      decisionsOf(replayPolicy(dataset, blind, range(0, 20))),
    );
    expect(value(deaf)).toBeLessThan(value(middling) - 0.03);
  });

  it.each([
    ['a lone premium model', ({ big }) => ({ big })],
    [
      'a cheap model that never answers',
      ({ big }) => ({ big, mute: { ...big, text: '', correct: false, costUsd: 0.001 } }),
    ],
    [
      'nothing but empty answers',
      ({ big }) => ({ big: { ...big, text: '' }, mute: { ...big, text: '', correct: false } }),
    ],
  ])('asks the premium model, given %s', async (_, answersOf) => {
    const data = await prepare(questions.slice(0, 40).map((each) => ({ ...each, answers: answersOf(each.answers) })));
    const file = parsePolicyFile(JSON.parse(JSON.stringify(await quickFit(data, range(0, 30)))), 'policy');
    expect(replayPolicy(data, file, range(30, 40)).map(({ chosen }) => chosen)).toEqual(Array(10).fill(PREMIUM));
  });

  it('refuses too few questions, and a cost weight of 0', async () => {
    await expect(quickFit(dataset, [0, 1])).rejects.toThrow(/at least 5 questions/);
    await expect(quickFit(dataset, training, { costWeights: [0] })).rejects.toThrow(/costWeights/);
  });
});

describe('prepareDataset', () => {
  const answer = (text) => ({ text, inputTokens: 1, outputTokens: 1, costUsd: 1 });
  const question = (id, answers) => ({ id, messages: [{ role: 'user', content: 'How many?' }], answers });

  it('grades by agreement with the premium model where labels are missing, and skips what it did not answer', async () => {
    const data = await prepare([
      question('a', { big: answer('42'), same: answer('The answer is 42.'), other: answer('41') }),
      question('b', { same: answer('1') }),
    ]);
    expect(data).toMatchObject({ models: ['big', 'other', 'same'], gradedBy: 'premium-agreement', skipped: 1 });
    expect(data.rows[0].attempts.map(([{ correct }]) => correct)).toEqual([true, false, true]);
  });

  it('names the models when the premium one is not among them', async () => {
    await expect(prepare([question('a', { small: answer('1') })])).rejects.toThrow(/"big".*models are: "small"/);
  });
});
