import { createDiversity } from '@daa/diversity';
import { createEncoder, lexicalEmbedder } from '@daa/encoder';
import { agreementPolicy, createEngine, scriptedModel } from '@daa/engine';
import { expect, test } from 'vitest';
import { evaluatePolicy, prepareDataset } from '../src/index.ts';

const messages = ['Find order 7.', 'It is lost.', 'Refund it.'].map((content, index) => ({
  role: index % 2 ? 'assistant' : 'user',
  content,
}));
const answer = { text: 'Done.', correct: true, inputTokens: 9, outputTokens: 2, costUsd: 0.001 };
const questions = [{ id: 'q', messages, answers: { big: answer, small: answer } }];

function slowEncoder() {
  const lexical = lexicalEmbedder();
  const read = [];
  const embed = (text) => (read.push(text), lexical.embed(text));
  return { encoder: createEncoder({ embedder: { ...lexical, embed, isSlow: true } }), read };
}

test("training takes an encoder's quick form", async () => {
  const { encoder } = slowEncoder();
  expect((await prepareDataset(questions, { premium: 'big', encoder })).encoderId).toBe(encoder.quick.id);
});

test.each([
  ['quick', (encoder) => encoder.quick.id, 1],
  ['full', (encoder) => encoder.id, 3],
])('a policy that pins the %s form is served and evaluated with it', async (_, idOf, texts) => {
  const models = { premium: scriptedModel('big', 'Done.'), economy: [scriptedModel('small', 'Done.')] };
  for (const use of [
    (parts) => createEngine({ ...models, ...parts, diversity: createDiversity() }).step({ messages }),
    (parts) => evaluatePolicy(questions, { ...parts, premium: 'big' }),
  ]) {
    const { encoder, read } = slowEncoder();
    await use({ encoder, policy: { ...agreementPolicy(), pins: { encoder: idOf(encoder) } } });
    expect(read).toHaveLength(texts);
  }
});
