import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeVerifier, judgeVerifier } from '@daa/engine';
import { textOf, usageOf } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { expect, test } from 'vitest';
import { planRecording, record } from '../src/record/index.ts';

const tasksOf = (count, system = 'Be brief.') =>
  Array.from({ length: count }, (_, number) => ({
    id: `q${number}`,
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: `Repeat ${number}.` },
    ],
    expected: number,
  }));
const numberIn = (request) => Number(/\d+/.exec(textOf(request.messages.at(-1)))[0]);
const usage = usageOf({ input: 10, output: 90 });
const echo = (name, reply = () => ({}), changes = {}) => ({
  ...scriptedModel(name, async (request) => ({ text: `${numberIn(request)}`, usage, ...(await reply(request)) })),
  ...changes,
});
const pool = () => ({ premium: echo('big'), economy: [echo('small')], out: join(scratchFolder(), 'out.jsonl') });
const run = async (tasks, options, more) => record(await planRecording(tasks, options), more);

test('a new price reprices for free, cached tokens included', async () => {
  const cached = () => ({ usage: usageOf({ input: 10, cachedInput: 1000, output: 90 }) });
  const options = { ...pool(), premium: echo('big', cached) };
  await run(tasksOf(3), options);
  const premium = echo('big', cached, { price: { input: 100, cachedInput: 10, output: 200 } });
  expect(await run(tasksOf(3), { ...options, premium })).toMatchObject({ spentUsd: 0, keptAs: undefined });
  expect((await readRecording(options.out))[0].answers.big.costUsd).toBeCloseTo(0.029, 9);
});

test.each([
  ['model id', 3, (options) => [tasksOf(3), { ...options, economy: [echo('small', undefined, { modelId: 'v2' })] }]],
  ['system prompt', 6, (options) => [tasksOf(3, 'Be polite.'), options]],
  ['setting', 6, (options) => [tasksOf(3).map((task) => ({ ...task, responseFormat: {} })), options]],
])('a new %s buys new answers, and going back is free', async (_, calls, change) => {
  const options = pool();
  await run(tasksOf(3), options);
  const before = await readRecording(options.out);
  const { spentUsd, keptAs } = await run(...change(options));
  expect(spentUsd).toBeCloseTo(calls * 0.0001, 9);
  expect(await readRecording(keptAs)).toEqual(before);
  expect(await run(...change(options))).toMatchObject({ spentUsd: 0, keptAs: undefined });
  expect((await run(tasksOf(3), options)).spentUsd).toBe(0);
  expect(await readRecording(options.out)).toEqual(before);
});

test('answers that only the journal holds outlive a job with another prompt', async () => {
  const options = pool();
  await expect(run(tasksOf(1), options, { grade: () => 'yes' })).rejects.toThrow('grade: must return');
  await run(tasksOf(1, 'Be polite.'), options);
  expect((await run(tasksOf(1), options)).spentUsd).toBe(0);
});

test('cut-off answers are counted, and only a higher limit buys them again', async () => {
  const cut = (request) => (numberIn(request) < 2 && request.maxOutputTokens < 500 ? { finishReason: 'length' } : {});
  const options = { ...pool(), premium: echo('big', cut), maxOutputTokens: 100 };
  expect((await run(tasksOf(6), options)).cutOff).toBe(2);
  expect((await run(tasksOf(6), options)).spentUsd).toBe(0);
  expect(await run(tasksOf(6), { ...options, maxOutputTokens: 500 })).toMatchObject({ cutOff: 0, missing: 0 });
  expect([options.premium.requests.length, options.economy[0].requests.length]).toEqual([8, 6]);
});

test('a recording as the task file keeps its answers and their labels', async () => {
  const options = pool();
  const logged = (text, correct) => ({ text, correct, inputTokens: 10, outputTokens: 90, costUsd: 0.0001 });
  const [labelled, scoredWrong] = tasksOf(2);
  const tasks = [
    { ...labelled, answers: { big: logged('Nought, of course', true), retired: logged('7', false) } },
    { ...scoredWrong, expected: undefined, answers: { big: logged('1', false) } },
  ];
  await run(tasks, options);
  const { questions } = await run(await readRecording(options.out), options);
  expect(questions.map(({ answers }) => answers)).toMatchObject([
    { big: { correct: true }, small: { correct: true }, retired: { text: '7' } },
    { big: { correct: false }, small: { correct: false } },
  ]);
  expect([options.premium.requests.length, options.economy[0].requests.length]).toEqual([0, 2]);
});

test.each([undefined, 0.001])('the first failed write stops the buying, with a budget of %s', async (budgetUsd) => {
  const options = { ...pool(), economy: [], maxOutputTokens: 200 };
  const journal = `${options.out}.journal`;
  options.premium = echo('big', (request) => {
    if (numberIn(request) !== 2) return;
    rmSync(journal);
    mkdirSync(journal);
  });
  await expect(run(tasksOf(50), options, { concurrency: budgetUsd ? 50 : 2, budgetUsd })).rejects.toThrow(
    `${journal}: is a folder`,
  );
  expect(options.premium.requests.length).toBeLessThanOrEqual(6);
  expect(await readRecording(options.out)).toHaveLength(options.premium.requests.length);
});

test('a second recorder is refused, and one with an old plan loses nothing', async () => {
  const options = pool();
  const late = await planRecording(tasksOf(3), { ...options, economy: [echo('other')] });
  const premium = echo('big', () =>
    expect(record(late))
      .rejects.toThrow('another run is writing it')
      .then(() => ({})),
  );
  expect((await run(tasksOf(3), { ...options, premium })).missing).toBe(0);
  expect((await record(late)).spentUsd).toBeCloseTo(0.0003, 9);
  expect(Object.keys((await readRecording(options.out))[0].answers).sort()).toEqual(['big', 'other', 'small']);
  expect(readdirSync(dirname(options.out))).toEqual(['out.jsonl']);
});

test("the verifier's word is kept, and a paid one is asked again only when it changes", async () => {
  const options = { ...pool(), economy: [] };
  const checks = ({ questions }) => questions.map(({ answers }) => answers.big.passedCheck);
  const verifier = codeVerifier(({ text }) => expect(text).toBe('1') && true);
  expect(checks(await run(tasksOf(2), options, { verifier }))).toEqual([false, true]);
  const judge = scriptedModel('judge', { text: 'PASS', usage });
  for (const criteria of ['brief', 'brief', 'kind']) {
    const result = await run(tasksOf(2), options, { verifier: judgeVerifier(judge, { criteria }) });
    expect(result.questions[0].answers.big).toMatchObject({ passedCheck: true, checkCostUsd: 0.0001 });
  }
  expect(judge.requests).toHaveLength(4);
});

test('the estimate comes from real answers, and spending past it needs a yes', async () => {
  let calls = 0;
  const premium = echo('big', () => ({ usage: usageOf({ input: 10, output: ++calls <= 30 ? 4000 : 40_000 }) }));
  const asked = [];
  const proceed = (checkpoint) => asked.push(checkpoint) === 1;
  const result = await run(tasksOf(105), { ...pool(), premium, economy: [] }, { proceed, concurrency: 2 });
  expect(asked.map(({ type }) => type)).toEqual(['estimate', 'over-estimate']);
  const { costUsd, lowUsd, highUsd } = asked[0].rest;
  expect([lowUsd < costUsd, costUsd, highUsd > costUsd]).toEqual([true, expect.closeTo(0.401, 6), true]);
  expect(result.spentUsd).toBeLessThan(highUsd + 0.15);
  expect(result.questions).toHaveLength(calls);
});

test.each([
  [{ text: 'Blue' }, /Only 0 of big's 20 .* it gave "Blue", and the label is \d/],
  [{ finishReason: 'length' }, /20 of big's 20 answers were cut off/],
])('broken grading is noticed after the first answers: %j', async (reply, problem) => {
  const options = { ...pool(), premium: echo('big', () => reply) };
  const { stoppedAt } = await run(tasksOf(200), options, { proceed: ({ type }) => type !== 'grading' });
  expect(stoppedAt.problem).toMatch(problem);
  expect(options.premium.requests).toHaveLength(20);
});
