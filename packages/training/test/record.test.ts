import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ModelError, textOf, usageOf } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { estimateRecording, planRecording, record } from '../src/record/index.ts';

const task = (number, labelled = true) => ({
  id: `q${number}`,
  messages: [{ role: 'user', content: `What is twice ${number}?` }],
  ...(labelled && { expected: 2 * number }),
});
const numberIn = (request) => Number(/\d+/.exec(textOf(request.messages[0]))[0]);
const usage = usageOf({ input: 10, output: 90 });

/** The small model is wrong on odd numbers. Each call costs $0.0001. */
function pool() {
  const big = scriptedModel('big', (request) => ({ text: `The answer is ${2 * numberIn(request)}.`, usage }));
  const small = scriptedModel('small', (request) => ({
    text: `${2 * numberIn(request) + (numberIn(request) % 2)}`,
    usage,
  }));
  return { premium: big, economy: [small], out: join(scratchFolder(), 'out.jsonl'), maxOutputTokens: 100 };
}
const grades = (questions, model) => questions.map((question) => question.answers[model].correct);

test('labels grade every model, and the premium model stands in for a missing label', async () => {
  const options = pool();
  const result = await record(await planRecording([task(1), task(2), task(3, false), task(4, false)], options));
  const questions = await readRecording(options.out);
  expect(grades(questions, 'big')).toEqual([true, true, true, true]);
  expect(grades(questions, 'small')).toEqual([false, true, false, true]);
  expect(questions.map((question) => question.gradedBy)).toEqual([
    undefined,
    undefined,
    'premium-agreement',
    'premium-agreement',
  ]);
  expect(result.spentUsd).toBeCloseTo(0.0008, 9);
  expect(existsSync(`${options.out}.journal`)).toBe(false);
});

test('the budget holds under concurrency and across runs, and no answer is bought twice', async () => {
  const options = pool();
  const tasks = Array.from({ length: 30 }, (_, index) => task(index));
  const calls = () => options.premium.requests.length + options.economy[0].requests.length;
  const first = await record(await planRecording(tasks, options), { budgetUsd: 0.003, concurrency: 30 });
  expect(first).toMatchObject({ budgetReached: true, missing: 60 - calls() });
  expect(first.spentUsd).toBeGreaterThan(0.002);
  expect(first.spentUsd).toBeLessThanOrEqual(0.003);
  expect((await record(await planRecording(tasks, options), { budgetUsd: 0.003 })).spentUsd).toBe(0);

  appendFileSync(`${options.out}.journal`, '{"version":1,"slot":"cut sho');
  const plan = await planRecording(tasks.toReversed(), options);
  expect(estimateRecording(plan).reduce((sum, model) => sum + model.calls, 0)).toBe(first.missing);
  expect((await record(plan)).missing).toBe(0);
  expect(calls()).toBe(60);
});

test('no more calls are in flight than the limit', async () => {
  let [active, peak] = [0, 0];
  const premium = scriptedModel('big', async () => {
    peak = Math.max(peak, ++active);
    await new Promise((resolve) => setTimeout(resolve, 5));
    active--;
    return '1';
  });
  await record(await planRecording([1, 2, 3, 4, 5, 6, 7].map(task), { ...pool(), premium, economy: [] }), {
    concurrency: 3,
  });
  expect(peak).toBe(3);
});

test('a judge grades only what does not plainly match, and is paid once', async () => {
  const options = pool();
  const judge = scriptedModel('judge', { text: 'PASS', usage });
  const first = await record(await planRecording([task(1), task(2)], options), { judge });
  expect(grades(first.questions, 'small')).toEqual([true, true]);
  expect(first.spentUsd).toBeCloseTo(0.0005, 9);
  const second = await record(await planRecording([task(1), task(2)], options), { judge });
  expect(grades(second.questions, 'small')).toEqual([true, true]);
  expect(judge.requests).toHaveLength(1);
});

test("the user's function comes first, and further samples are graded too", async () => {
  const grade = (answer) => (answer.text.includes('answer') ? false : undefined);
  const { questions } = await record(await planRecording([task(2)], { ...pool(), samples: 2 }), { grade });
  expect(questions[0].answers).toMatchObject({
    big: { correct: false },
    small: { correct: true, samples: [{ correct: true }] },
  });
});

test.each([
  ['Twenty', true],
  ['4 * 5 = 20', true],
  ['Ann has 4 × 5 = 20 apples.', true],
  ['Ann has 20 apples in her 4 boxes.', true],
  ['The answer is 20 because 4 times 5 is 20.', true],
  ['Each box has 5 apples, and there are 4 boxes.\n\nAnn has 20 apples.', true],
  ['**20 apples**\n\n4 boxes of 5 apples each make 20.', true],
  ['4 × 5 = 20, minus 2 is 18.', false],
  ['4 × 5 = 20. The answer is 18.', false],
  ['4 × 5 = 20. She eats two, and has 18 apples.', false],
  ['The answer is 18 because 38 - 18 = 20.', false],
  ['She does not have **20** apples.', false],
  ['20 or 21', false],
  ['0 - 20 = -20', false],
])('against the label 20, %j is %s', async (text, correct) => {
  const messages = [{ role: 'user', content: 'Ann has 4 boxes of 5 apples. How many apples does she have?' }];
  const options = { ...pool(), economy: [scriptedModel('small', text)] };
  const { questions } = await record(await planRecording([{ id: 'q', messages, expected: '20' }], options));
  expect(grades(questions, 'small')).toEqual([correct]);
});

test('expected tool calls are compared by meaning', async () => {
  const call = (input) => ({ toolCalls: [{ id: 'c', name: 'add', arguments: input }] });
  const models = {
    premium: scriptedModel('big', call({ b: 2, a: 1 })),
    economy: [scriptedModel('small', call({ a: 1, b: 3 }))],
  };
  const tools = [{ type: 'function', function: { name: 'add' } }];
  const { questions } = await record(
    await planRecording([{ ...task(1), tools, expected: call({ a: 1, b: 2 }) }], { ...pool(), ...models }),
  );
  expect([grades(questions, 'big'), grades(questions, 'small')]).toEqual([[true], [false]]);
});

test('a model that is down is given up on, and the others are kept', async () => {
  const down = scriptedModel('down', () => Promise.reject(new ModelError('bad key', { model: 'down', fault: 'auth' })));
  const tasks = Array.from({ length: 20 }, (_, index) => task(index));
  const result = await record(await planRecording(tasks, { ...pool(), economy: [down] }), { concurrency: 1 });
  expect(result).toMatchObject({ missing: 20, failures: [{ model: 'down', count: 5, message: 'down: bad key' }] });
  expect(result.questions).toHaveLength(20);
});

test('a recording of other questions is never overwritten, and an unpriced model is refused', async () => {
  const options = pool();
  await record(await planRecording([task(1)], options));
  await expect(planRecording([task(2)], options)).rejects.toThrow(/holds the question "q1"/);
  const premium = scriptedModel('free', '1', { price: undefined });
  await expect(planRecording([task(1)], { ...options, premium })).rejects.toThrow(/free: has no price/);
});
