import { createDiversity } from '@daa/diversity';
import { createEngine } from '@daa/engine';
import { replayModels } from '@daa/providers';
import { policyFrom } from '@daa/router';
import { requestOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { mean } from '@daa/stats';
import { describe, expect, it } from 'vitest';
import { evaluatePolicy, fitPolicies, prepareDataset, replayPolicy } from '../src/index.ts';
import { kindEncoder, range } from './mixed-work.ts';
import { GOOD_POOL, recordSums } from './sums.ts';

async function fit(questions, parts = {}, options = {}) {
  const dataset = await prepareDataset(questions, { premium: 'big', encoder: kindEncoder, ...parts });
  const [file] = await fitPolicies(dataset, [...questions.keys()], {
    seed: 1,
    costWeights: [0.15],
    ablation: 'no-ppo',
    ...options,
  });
  return { dataset, file };
}

async function serve(file, questions, parts) {
  const [premium, ...economy] = replayModels(questions);
  const policy = { ...policyFrom(file), ladder: undefined };
  const engine = createEngine({
    premium,
    economy,
    policy,
    encoder: kindEncoder,
    diversity: createDiversity(),
    ...parts,
  });
  const results = [];
  for (const question of questions) results.push(await engine.step(requestOf(question)));
  return results;
}

describe('a judge', () => {
  const questions = recordSums(150, { big: [0, 0.01], small: [0.15, 0.0002], tiny: [0.15, 0.0002] });
  for (const { answers } of questions)
    for (const [model, answer] of Object.entries(answers))
      answer.text = `In the view of ${model}, there is much to say here.\n\nSome would think of ${answer.text.match(/\d+/)[0]} apples. Others would go on about the weather, and about the roads.\n\nSo it goes on.`;
  for (const question of questions)
    question.messages[0].content = `Write an essay on ${question.messages[0].content.match(/\d+/)[0]}.`;
  const judge = scriptedModel(
    'judge',
    (request) => (new Set(JSON.stringify(request.messages).match(/\d+ apples/g)).size === 1 ? 'SAME' : 'DIFFERENT'),
    { price: { input: 2, output: 2 } },
  );

  it('is pinned, and its calls are in the estimate, the evaluation and the bill alike', async () => {
    const { file } = await fit(questions, { judge });
    expect(file.pins.judge).toBe(judge.modelId);
    const live = await serve(file, questions, { judge });
    expect(live.filter(({ record }) => record.calls.some(({ purpose }) => purpose === 'judge')).length).toBeGreaterThan(
      100,
    );
    const bill = mean(live.map(({ costUsd }) => costUsd));
    const evaluation = await evaluatePolicy(questions, { policy: policyFrom(file), encoder: kindEncoder, judge });
    expect(evaluation.costUsd).toBeCloseTo(bill, 9);
    expect(Math.abs(file.estimate.costUsd / bill - 1)).toBeLessThan(0.2);
    await expect(evaluatePolicy(questions, { policy: policyFrom(file), encoder: kindEncoder })).rejects.toThrow(
      /judge.*--config/,
    );
  });

  it('is not asked by a policy that was trained without one', async () => {
    const { file } = await fit(questions);
    expect((await serve(file, questions.slice(0, 20), { judge })).flatMap(({ called }) => called)).not.toContain(
      'judge',
    );
  });
});

it('counts the reviews of long runs', async () => {
  const questions = recordSums(200, { big: [0, 0.01], small: [0, 0.0001] }).map((question, row) => ({
    ...question,
    conversation: `c${Math.floor(row / 20)}`,
  }));
  const [reviewed, unreviewed] = [await fit(questions), await fit(questions, { doubtThreshold: Infinity })];
  expect(unreviewed.file.estimate.costUsd).toBeCloseTo(0.0001, 6);
  expect(reviewed.file.estimate.costUsd).toBeGreaterThan(0.0005);
  expect([reviewed, unreviewed].map(({ file }) => file.pins.guards.doubtThreshold)).toEqual([1, null]);
});

it("bills the recording's tokens at today's prices, and pins the models behind the names", async () => {
  const questions = recordSums(100, GOOD_POOL);
  for (const { answers } of questions) answers.big.modelId = 'big-2026';
  const pool = Object.keys(GOOD_POOL).map((name) =>
    scriptedModel(name, '', { price: name === 'big' ? { input: 1, output: 2 } : { input: 100, output: 200 } }),
  );
  const { file } = await fit(questions, { pool });
  expect(file.estimate.costUsd).toBeCloseTo(20e-6, 10);
  expect(file.pins.modelIds).toEqual({ big: 'big-2026' });
  const { notes } = await evaluatePolicy(recordSums(5, GOOD_POOL, 2), {
    policy: policyFrom(file),
    encoder: kindEncoder,
    pool,
  });
  expect(notes.join()).toContain('the model behind "big" was "big-2026"');
});

describe('Verify', () => {
  const POOL = { big: [0.02, 0.01], small: [0.3, 0.0002], tiny: [0.3, 0.0002] };
  function checked(passes, checkCostUsd) {
    const questions = recordSums(300, POOL);
    questions.forEach(({ answers }, row) => {
      // The cheap models err together, so only a check can tell.
      answers.tiny = { ...answers.small };
      for (const answer of Object.values(answers))
        Object.assign(answer, { passedCheck: passes(answer, row), checkCostUsd });
    });
    return questions;
  }
  const checksOf = (results) =>
    results.flatMap(({ record }) => record.decisions).filter(({ strategy }) => strategy === 'verify').length;
  const verifierOf = (questions) => ({
    name: 'sums',
    verify: ({ request, answer }) => {
      const { answers } = questions.find(({ messages }) => messages === request.messages);
      return { error: Number(!Object.values(answers).find(({ text }) => text === answer.text).passedCheck) };
    },
  });

  it('is learned from recorded checks, and served with the real verifier as it was replayed', async () => {
    const questions = checked(({ correct }) => correct);
    const { dataset, file } = await fit(questions);
    expect(file.pins.guards.verifier).toBeDefined();
    expect(file.estimate.accuracy).toBeGreaterThan(0.97);
    expect(file.estimate.costUsd).toBeLessThan(0.004);
    expect((await fit(questions, {}, { ablation: 'no-verify' })).file.estimate.costUsd).toBeGreaterThan(0.008);
    const live = await serve(file, questions.slice(0, 40), { verifier: verifierOf(questions) });
    expect(checksOf(live)).toBeGreaterThanOrEqual(40);
    expect(live.map(({ called }) => called)).toEqual(
      replayPolicy(dataset, file, range(0, 40)).map(({ called }) => called),
    );
  });

  it('is learned from a live verifier where the recording has no checks', async () => {
    const { file } = await fit(recordSums(300, POOL), {
      verifier: {
        name: 'even',
        verify: ({ request, answer }) => ({
          error: Number(
            !answer.text.includes(
              String(request.messages[0].content.match(/\d+/g).reduce((sum, term) => sum + Number(term), 0)),
            ),
          ),
        }),
      },
    });
    expect(file.predictors.check).toMatchObject({ catches: 1, falseAlarms: 0 });
  });

  it.each([
    ['tells nothing', checked((_, row) => row % 4 > 0)],
    ['costs more than it is worth', checked(({ correct }) => correct, 0.05)],
  ])('is left out when the check %s', async (_, questions) => {
    const { file } = await fit(questions, {}, { costWeights: [3] });
    expect(checksOf(await serve(file, questions.slice(0, 40), { verifier: verifierOf(questions) }))).toBe(0);
  });
});
