import { createDiversity } from '@daa/diversity';
import { answerOf, traceOf } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { examine } from '@daa/engine';
import { blankView, observe } from '../src/features/observe.ts';
import { similarity, sketchOf } from '../src/features/sketch.ts';

const diversity = createDiversity();
const user = (content) => ({ role: 'user', content });
const tool = (name) => ({ type: 'function', function: { name } });

function see(task, reply, tools) {
  const request = { messages: [user(task)], tools };
  const answer = answerOf({ inputTokens: 1, outputTokens: 1, costUsd: 1, ...reply });
  const candidates = [examine({ model: 'a', answer, request, earlier: [], diversity })];
  return observe({ request, trace: traceOf(request), encoding: undefined, candidates, diversity }).views.filter(
    Boolean,
  );
}

function expectWellFormed(answers) {
  expect(answers).toHaveLength(1);
  expect(answers[0].features).toHaveLength(blankView().features.length);
  expect(answers[0].features.every(Number.isFinite)).toBe(true);
  expect(answers[0].tokens.length).toBeGreaterThan(0);
}

it('gives the same number of finite features for any reply', () => {
  const text = fc.string({ unit: 'binary' });
  const property = fc.property(text, text, fc.jsonValue(), fc.array(fc.double()), (task, reply, value, logprobs) => {
    expectWellFormed(see(task, { text: `${reply} 42`, logprobs }));
    expectWellFormed(see(task, { text: reply, toolCalls: [{ name: 'f', arguments: { value } }] }, [tool('f')]));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it.each(['1', '1,', 'a ', '\n1'])('reads a megabyte of %j', (unit) => {
  const text = unit.repeat(2 ** 20 / unit.length);
  expectWellFormed(see(text, { text }));
});

it('leaves out a candidate with a fault', () => {
  expect(see('How many?', { text: '42', finishReason: 'length' })).toEqual([]);
});

it('finds a near miss closer than another answer', () => {
  const [answer, nearMiss, other] = ['san diego, ca', 'san diego', 'lisbon'].map((key) => sketchOf({ key }));
  expect(similarity(answer, answer)).toBe(1);
  expect(similarity(answer, nearMiss)).toBeGreaterThan(similarity(answer, other) + 0.3);
});
