import { describe, expect, test } from 'vitest';
import { calls, cheap, failing, pool, reasons, tool, user } from './pool.ts';

const ESSAYS = [
  'The bridge was closed for the winter because ice made its deck unsafe. Traffic went by the ferry, which ran every hour. Shops on the far bank lost much of their trade until spring.',
  'Ice on the deck made the crossing dangerous, so the town shut it until the thaw. An hourly ferry carried the traffic instead. Trade on the other side suffered for months.',
];

describe('agreement', () => {
  test('works from answers alone, with no log-probabilities', async () => {
    const result = await pool({ a: 'The answer is 42.', b: '\\boxed{42}' }).engine.step('6 × 7?');
    expect(result).toMatchObject({ text: 'The answer is 42.', chosen: 'a', called: ['a', 'b'] });
    expect(result.answer.logprobs).toBeUndefined();
    expect(result.record.savedUsd).toBeGreaterThan(0);
  });

  test.each([
    ['The answer is 42', 'The answer is 43'],
    ['5 kg', '5 lb'],
    ['Alice', 'Alicia'],
    ['The drug is safe.', 'The drug is not safe.'],
    ['Alice paid Bob.', 'Bob paid Alice.'],
  ])('"%s" against "%s" goes to the premium model', async (a, b) => {
    const result = await pool({ a, b }).engine.step('Well?');
    expect(result).toMatchObject({ chosen: 'big', called: ['a', 'b', 'big'] });
    expect(result.record.divergence).toBeGreaterThan(0);
  });

  test.each([
    "I don't know.",
    '{"answer": "I do not know"}',
    'I’m sorry, but I can’t help with that request, as it is outside what I do.',
  ])('two replies of "%s" do not agree', async (text) => {
    expect((await pool({ a: text, b: text }).engine.step('Well?')).chosen).toBe('big');
    const judged = pool({ a: text, b: `I cannot say. ${ESSAYS[0]}`, judge: cheap('judge', 'SAME') });
    expect((await judged.engine.step('Well?')).called).toEqual(['a', 'b', 'big']);
  });

  test('decides each step afresh, so an easy opening does not pin a hard question', async () => {
    const answer =
      (hard) =>
      ({ messages }) =>
        messages.at(-1).content === 'hard' ? hard : 'ready';
    const run = pool({ a: answer('1'), b: answer('2') }).engine.run();
    const chosen = [];
    for (const input of ['start up', 'hard', 'thanks']) chosen.push((await run.step(input)).chosen);
    expect(chosen).toEqual(['a', 'big', 'a']);
  });

  test('models must agree on the arguments of a tool call', async () => {
    const request = { messages: [user('Weather?')], tools: [tool('weather')] };
    const inOslo = calls('weather', { city: 'Oslo', days: 2 });
    const same = await pool({ a: inOslo, b: calls('weather', { days: 2, city: 'Oslo' }) }).engine.step(request);
    const other = await pool({ a: inOslo, b: calls('weather', { city: 'Oslo', days: 3 }) }).engine.step(request);
    expect([same.chosen, other.chosen]).toEqual(['a', 'big']);
  });

  test('asks the two cheapest, and another in place of one that cannot vote', async () => {
    const priced = (name, script, output) => cheap(name, script, { price: { input: 0.1, output } });
    const economy = [priced('d', '42', 4), priced('c', '42', 3), priced('b', failing(), 2), priced('a', '42', 1)];
    expect(await pool({ economy }).engine.step('Hi')).toMatchObject({ called: ['a', 'b', 'c'], chosen: 'a' });
  });

  test('does not let a lone economy model agree with itself, where nothing audits it', async () => {
    expect((await pool({ economy: [cheap('a', '42')] }).engine.step('Hi')).called).toEqual(['big']);
  });

  test('in parallel, the whole team is asked at once and any dissent escalates', async () => {
    const allAsked = Promise.withResolvers();
    const economy = [
      cheap('a', () => allAsked.promise),
      cheap('b', () => allAsked.promise),
      cheap('c', () => (allAsked.resolve('42'), '43')),
    ];
    expect((await pool({ economy, parallel: true }).engine.step('Hi')).called).toEqual(['a', 'b', 'c', 'big']);
  });
});

describe('prose', () => {
  const [a, b] = ESSAYS;

  test('goes to the premium model without a judge', async () => {
    expect(reasons(await pool({ a, b }).engine.step('Why?'))).toContain('unconfirmed-prose');
  });

  test.each([
    ['SAME', 'a'],
    ['DIFFERENT', 'big'],
    ['Not the same', 'big'],
    [failing(), 'big'],
  ])('with a judge that says %s, %s answers', async (verdict, chosen) => {
    const result = await pool({ a, b, judge: cheap('judge', verdict) }).engine.step('Why?');
    expect(result.chosen).toBe(chosen);
    expect(result.record.calls[2]).toMatchObject({ model: 'judge', purpose: 'judge' });
  });

  test('a judge cannot join answers that plainly differ', async () => {
    const result = await pool({ a: '42', b: '43', judge: cheap('judge', 'SAME') }).engine.step('Sum?');
    expect(result.called).toEqual(['a', 'b', 'big']);
  });
});
