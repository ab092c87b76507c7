import { usageOf } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { examine } from '../src/index.ts';
import { calls, diversity, tool, user } from './pool.ts';

const answerOf = (fields) => ({
  text: '',
  toolCalls: [],
  finishReason: 'stop',
  usage: usageOf(),
  costUsd: 0,
  ...fields,
});
const tools = [
  tool('pay', { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] }),
  tool('wait'),
];

function examineAll(answers, settings = {}) {
  const request = { messages: [user('Go on')], ...settings };
  const earlier = [];
  for (const fields of answers)
    earlier.push(examine({ model: 'm', answer: fields && answerOf(fields), request, earlier, diversity }));
  return earlier;
}

test.each([
  ['failed', undefined, {}],
  ['empty', { text: ' \n' }, {}],
  ['refused', { text: '42', finishReason: 'refusal' }, {}],
  ['cut-off', { text: '42', finishReason: 'length' }, {}],
  ['cut-off', { text: '42', finishReason: 'other' }, {}],
  ['breaks-schema', calls('pay', { amount: 'ten' }), { tools }],
  ['breaks-schema', calls('pay', {}), { tools }],
  ['breaks-schema', calls('wait', '{"cut'), { tools }],
  ['breaks-schema', calls('invented'), { tools }],
  ['breaks-schema', calls('wait'), { tools, toolChoice: 'none' }],
  ['breaks-schema', calls('wait'), { tools, toolChoice: { name: 'pay' } }],
  ['breaks-schema', { text: '42' }, { tools, toolChoice: 'required' }],
  ['breaks-schema', calls('odd'), { tools: [tool('odd', { $ref: '#/nowhere' })] }],
  [
    'breaks-schema',
    calls('open', { at: `http://${'a'.repeat(99)} ` }),
    { tools: [tool('open', { properties: { at: { format: 'url' } } })] },
  ],
  [
    'breaks-schema',
    { text: JSON.stringify([...Array(2001).keys()]) },
    { responseFormat: { schema: { uniqueItems: true } } },
  ],
  ['breaks-schema', { text: 'Sure: {}' }, { responseFormat: {} }],
  ['breaks-schema', { text: '{}' }, { responseFormat: { schema: { required: ['total'] } } }],
])('two answers that are %s never vote %#', (fault, answer, settings) => {
  expect(examineAll([answer, answer], settings)).toMatchObject([
    { fault, group: -1 },
    { fault, group: -1 },
  ]);
});

test('calls that keep to a frozen schema vote', () => {
  const frozen = [tool('pay', Object.freeze({ type: 'object', required: ['amount'] }))];
  const answers = [5, 6, 5].map((amount) => calls('pay', { amount }));
  expect(examineAll(answers, { tools: frozen }).map(({ group }) => group)).toEqual([0, 1, 0]);
});

test('a bare number does not join two answers in different units', () => {
  const [, kilograms, pounds] = examineAll([{ text: '5' }, { text: '5 kg' }, { text: '5 lb' }]);
  expect(kilograms.group).not.toBe(pounds.group);
});

test('a group is named by its first member', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(3)), (numbers) => {
      const groups = examineAll(numbers.map((number) => ({ text: String(number) }))).map(({ group }) => group);
      expect(groups).toEqual(numbers.map((number) => numbers.indexOf(number)));
    }),
    { seed: 1 },
  );
});
