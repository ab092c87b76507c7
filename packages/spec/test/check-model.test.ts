import { expect, test } from 'vitest';
import { usageOf } from '../src/index.ts';
import { checkModel, scriptedModel } from '../src/testing/index.ts';

const call = { id: 'call_1', name: 'get_weather', arguments: { city: 'Lisbon' } };
const sound = () => scriptedModel('sound', ({ tools }) => (tools ? { toolCalls: [call] } : 'Sunny.'));
const answering = (reply, settings?) => scriptedModel('faulty', { text: 'Sunny.', ...reply }, settings);
const calledWith = (options) => {
  const model = sound();
  return { ...model, generate: (request, given) => model.generate(request, { ...given, ...options }) };
};

test('a sound model passes, and is shown its own call and a foreign one', async () => {
  const model = sound();
  await checkModel(model);
  expect(model.requests.filter(({ messages }) => messages.at(-1).role === 'tool')).toHaveLength(2);
});

test.each([
  ['usage must not be zero', answering({ usage: usageOf() })],
  ['never 0 without', answering({ costUsd: 0 }, { price: undefined })],
  ['must not finish with "stop"', answering({ toolCalls: [call], finishReason: 'stop' })],
  ['an id of its own', answering({ toolCalls: [call, call] })],
  ['text deltas must add up', calledWith({ onDelta: undefined })],
  ['an aborted call must reject', calledWith({ signal: undefined })],
  ['must not be changed', scriptedModel('faulty', ({ messages }) => `${messages.shift().role}`)],
  [
    "another vendor's history",
    scriptedModel('faulty', ({ messages }) => (messages[1]?.native ? Promise.reject(new Error('400')) : 'Sunny.')),
  ],
])('a faulty model fails with "%s"', async (message, model) => {
  await expect(checkModel(model)).rejects.toThrow(message);
});
