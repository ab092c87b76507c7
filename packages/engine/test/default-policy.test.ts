import { describe, expect, test } from 'vitest';
import { calls, cheap, failing, pool, reasons, tool, user } from './pool.ts';

const ESSAYS = [
  'The bridge was closed for the winter because ice made its deck unsafe. Traffic went by the ferry, which ran every hour. Shops on the far bank lost much of their trade until spring.',
  'Ice on the deck made the crossing dangerous, so the town shut it until the thaw. An hourly ferry carried the traffic instead. Trade on the other side suffered for months.',
];

async function takeSteps(engine, count) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await engine.step(`Question ${index}`));
  return results;
}
const probed = (results) => results.filter(({ called }) => called.includes('a')).length;
const cheaplyAnswered = (results) => results.filter(({ chosen }) => chosen !== 'big').length;

describe('agreement', () => {
  test('works from answers alone, with no log-probabilities', async () => {
    const result = await pool({ a: 'The answer is 42.', b: '6 × 7, so \\boxed{42}' }).engine.step('6 × 7?');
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

  test('does not pay for a second opinion that could not make a pair', async () => {
    expect((await pool({ a: '', b: '42' }).engine.step('Hi')).called).toEqual(['a', 'big']);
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

describe('track record', () => {
  test('stops probing where it does not pay, and starts again when it does', async () => {
    let second = '43';
    const { engine } = pool({ a: '42', b: () => second, big: '42' });
    const stopped = (await takeSteps(engine, 200)).slice(-50);
    expect(probed(stopped)).toBe(5);
    expect(stopped.flatMap(reasons)).toContain('probing-does-not-pay');
    second = '42';
    expect(probed((await takeSteps(engine, 60)).slice(-50))).toBe(50);
  });

  test('work of one kind does not stop the probing of another', async () => {
    const { engine } = pool({ a: '42', b: ({ tools }) => (tools ? '42' : '43') });
    await takeSteps(engine, 200);
    expect((await engine.step({ messages: [user('Hi')], tools: [tool('wait')] })).chosen).toBe('a');
  });

  test('audits a reliable team seldom', async () => {
    expect(cheaplyAnswered(await takeSteps(pool({ big: '42' }).engine, 320))).toBe(310);
  });

  test('stops believing a team that agrees on wrong answers, and believes it again once it is right', async () => {
    let truth = '7';
    const { engine } = pool({ big: () => truth });
    const caught = (await takeSteps(engine, 200)).slice(32);
    expect(cheaplyAnswered(caught)).toBe(0);
    expect(probed(caught.slice(-100))).toBe(10);
    truth = '42';
    expect(cheaplyAnswered((await takeSteps(engine, 1500)).slice(-100))).toBeGreaterThan(80);
  });

  test('an agreement stands when its audit fails', async () => {
    const results = await takeSteps(pool({ big: failing() }).engine, 32);
    expect(results.at(-1)).toMatchObject({ called: ['a', 'b', 'big'], chosen: 'a' });
  });

  test('one economy model is sampled twice, and believed only after the premium model has borne it out', async () => {
    const samples = [];
    const economy = [cheap('a', (_request, { sample }) => (samples.push(sample), '42'))];
    const results = await takeSteps(pool({ economy, big: '42' }).engine, 60);
    expect(samples.slice(0, 4)).toEqual([0, 1, 0, 1]);
    expect(cheaplyAnswered(results.slice(0, 15))).toBe(0);
    expect(cheaplyAnswered(results.slice(-30))).toBeGreaterThan(24);
  });

  test('one economy model that is steadily wrong is never believed', async () => {
    expect(cheaplyAnswered(await takeSteps(pool({ economy: [cheap('a', '41')], big: '42' }).engine, 200))).toBe(0);
  });
});
