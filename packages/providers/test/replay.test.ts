import { expect, test } from 'vitest';
import { replayModels } from '../src/index.ts';

const said = (text, inputTokens = 100, outputTokens = 10) => ({
  text,
  correct: true,
  inputTokens,
  outputTokens,
  costUsd: (inputTokens * 2 + outputTokens * 8) / 1e6,
});
const asked = (id, content, answers) => ({ id, messages: [{ role: 'user', content }], answers });
const questions = [
  asked('first', 'One?', { small: { ...said('1'), samples: [said('one')] }, big: said('I') }),
  asked('twin', 'One?', { small: said('uno', 50, 40) }),
  asked('other', 'Two?', { small: said('2', 300, 5) }),
];
const [small, big] = replayModels(questions);

test('gives the recorded answer and cost, without the label', async () => {
  const deltas = [];
  const answer = await small.generate(questions[0], { onDelta: (delta) => deltas.push(delta) });
  expect(answer).toMatchObject({ text: '1', costUsd: 0.00028, usage: { input: 100, output: 10 } });
  expect(answer).not.toHaveProperty('correct');
  expect(deltas).toEqual([{ type: 'text', text: '1' }]);
  expect((await small.generate(questions[0], { sample: 1 })).text).toBe('one');
});

test('tells twins apart by identity, and otherwise matches by content', async () => {
  expect((await small.generate(questions[1])).text).toBe('uno');
  expect((await small.generate({ messages: [{ content: 'Two?', role: 'user' }] })).text).toBe('2');
});

test.each([
  ['question', small, { messages: [{ role: 'user', content: 'Three?' }] }, 0],
  ['model', big, questions[2], 0],
  ['sample', small, questions[0], 2],
])('never invents an answer for an unrecorded %s', async (_case, model, request, sample) => {
  expect(model.declines(request, sample)).toMatch(/recorded/);
  await expect(model.generate(request, { sample })).rejects.toMatchObject({ fault: 'bad-request', usage: undefined });
});

test('has the price that the recorded costs imply', () => {
  expect(small.price).toEqual({ input: expect.closeTo(2), output: expect.closeTo(8) });
  expect(big.price).toEqual({ input: expect.closeTo(280 / 110), output: expect.closeTo(280 / 110) });
});
