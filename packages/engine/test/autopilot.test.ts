import { createRandom } from '@daa/spec';
import { grade, RIGHT, SHARED_MISTAKE, Traffic } from '@daa/test-support/traffic';
import { describe, expect, test } from 'vitest';
import { codeVerifier, createEngine, hybridPolicy } from '../src/index.ts';
import { calls, cheap, diversity, failing, gullible, pool, reasons, tool, user } from './pool.ts';

function steered(options = {}, seed = 1) {
  const [traffic, random] = [new Traffic(), createRandom(seed)];
  const engine = createEngine({ ...traffic.pool, diversity, random: random.fork().next, ...options });
  const serve = (count, stepAt = () => ({})) => traffic.serve(engine, count, stepAt);
  const sometimes = (rate, step) => () => (random.next() < rate ? step : {});
  return { engine, traffic, serve, sometimes };
}

/** A trained policy in small: it believes `a`, and knows only questions about multiplying. */
const trained = (start, changes = {}) => ({
  name: 'learned',
  pins: { models: ['big', 'a', 'b'] },
  decide: gullible.decide,
  ladder: {
    id: 'test',
    start,
    settings: [{}, { name: 'believe a', cost: 0.02, loss: 0.005, decide: gullible.decide }],
    isFamiliar: ({ messages }) => messages.at(-1).content.includes('times'),
  },
  ...changes,
});

describe('the promise', () => {
  test('shared mistakes on 5% of steps stay within two points, and under the reported bound', async () => {
    const { engine, serve, sometimes } = steered();
    const { lost, cheap } = await serve(6000, sometimes(0.05, SHARED_MISTAKE));
    const { lossBound } = await engine.status();
    expect(lost / 6000).toBeLessThanOrEqual(Math.min(0.02, lossBound));
    expect(cheap).toBeGreaterThan(600);
  });

  test('the gate holds when the grades never come', async () => {
    const { serve } = steered({ grade: () => new Promise(() => {}) });
    await serve(200);
    expect((await serve(500, () => SHARED_MISTAKE)).lost).toBeLessThanOrEqual(20);
  });

  test('steps that overlap cannot pass the gate together', async () => {
    const { engine, traffic, serve } = steered({ grade });
    await serve(200);
    const wave = Array.from({ length: 300 }, () => engine.step(traffic.requestFor(SHARED_MISTAKE)));
    expect((await Promise.all(wave)).filter(({ text }) => text !== RIGHT).length).toBeLessThanOrEqual(20);
  });

  test('a long good past does not pay for a bad present, and the saving returns when the work mends', async () => {
    const { engine, serve, sometimes } = steered({ grade });
    await serve(8000);
    expect((await serve(2000, sometimes(0.5, SHARED_MISTAKE))).lost).toBeLessThan(150);
    expect((await engine.status()).kinds[0]).toMatchObject({ setting: 0 });
    await serve(4500);
    expect((await serve(500)).cheap).toBeGreaterThan(200);
  });

  test('with no loss allowed, the premium model serves', async () => {
    expect((await steered({ maxLoss: 0 }).serve(100)).cheap).toBe(0);
  });
});

describe('the saving', () => {
  test('cheap models that are always right end up serving alone, with few audits', async () => {
    const { engine, serve } = steered();
    const early = await serve(7000);
    const late = await serve(1000);
    expect(late.costShare).toBeLessThan(0.1);
    const status = await engine.status();
    expect(status.kinds[0].settingName).toBe('a alone');
    expect(status.costUsd).toBeCloseTo(7000 * early.costShare + 1000 * late.costShare, 0);
    expect(status.savedUsd).toBeCloseTo(8000 - status.costUsd, 3);
  });

  test('learn: false keeps the setting, and still audits', async () => {
    const { engine, serve } = steered({ learn: false });
    await serve(1500);
    expect((await engine.status()).kinds[0]).toMatchObject({ settingName: 'the two cheapest agree' });
    expect((await engine.status()).audits).toBeGreaterThan(100);
  });

  test.each([
    ['never agree', { a: '1', b: '2' }, 'probing-does-not-pay'],
    ['agree on wrong answers', SHARED_MISTAKE, 'agreement-unreliable'],
  ])('cheap models that %s cost next to nothing more', async (_, step, reason) => {
    const { engine, traffic, serve } = steered();
    const { lost, costShare } = await serve(2000, () => step);
    expect(lost).toBeLessThanOrEqual(5);
    expect(costShare).toBeLessThan(1.02);
    expect(reasons(await engine.step(traffic.requestFor(step)))[0]).toBe(reason);
  });

  test('wins make up for losses, but only when a grade finds them', async () => {
    const cheapServed = async (options) => {
      const { serve, sometimes } = steered(options);
      return (await serve(2000, sometimes(0.15, { big: '40' }))).cheap;
    };
    expect(await cheapServed({ grade })).toBeGreaterThan(1500);
    expect(await cheapServed({})).toBeLessThan(300);
  });

  test('a policy that certified nothing starts at the top and earns its way down', async () => {
    const { serve } = steered({ policy: trained(0) });
    expect((await serve(40)).cheap).toBe(0);
    await serve(2000);
    expect((await serve(200)).cheap).toBeGreaterThan(180);
  });

  test('a lone economy model is believed only once the premium model has borne it out', async () => {
    const served = async (answer) => {
      const { engine } = pool({ economy: [cheap('a', answer)], big: '42', audit: {}, random: createRandom(1).next });
      const chosen = [];
      for (let step = 0; step < 1200; step++) chosen.push((await engine.step('Sum?')).chosen);
      return chosen;
    };
    const right = await served('42');
    expect(right.indexOf('a')).toBeGreaterThan(40);
    expect(await served('41')).not.toContain('a');
  });
});

describe('unfamiliar work', () => {
  const dosage = { task: 'Wie hoch ist die Tagesdosis?' };

  test.each([
    ['in different ways', { a: '1', b: '2' }, 0],
    ['alike', SHARED_MISTAKE, 5],
  ])('on which the cheap models err %s is not served on the record of other work', async (_, answers, most) => {
    const { serve, sometimes } = steered({ policy: trained(1) });
    await serve(3000, sometimes(0.003, dosage));
    expect((await serve(300, () => ({ ...dosage, ...answers }))).lost).toBeLessThanOrEqual(most);
  });

  test('a new system prompt gets a second opinion, and a changing date does not make one new', async () => {
    const { engine, serve } = steered({ policy: trained(1) });
    await serve(2000, (index) => ({ system: `Today is day ${index}. Do sums.` }));
    expect((await engine.status()).kinds).toHaveLength(1);
    expect((await serve(300, () => ({ system: 'Advise on doses.', a: '1' }))).lost).toBe(0);
  });

  test('a small bad kind of work does not hide behind a large good one', async () => {
    const { serve } = steered({ grade });
    const stepAt = (index) => (index % 100 === 99 ? { system: 'Doses.', ...SHARED_MISTAKE } : { system: 'Sums.' });
    const { lost, cheap } = await serve(5000, stepAt);
    expect(lost).toBeLessThanOrEqual(5);
    expect(cheap).toBeGreaterThan(4000);
  });

  test('a new model behind a name starts from the top', async () => {
    const policy = trained(1, { pins: { modelIds: { a: 'an older model' } } });
    expect((await steered({ policy, onWarning() {} }).serve(30)).cheap).toBe(0);
  });

  test('a tool call that writes never stands on one vote', async () => {
    let isWrite = false;
    const reply = (path) => () => calls(isWrite ? 'edit' : 'read', { path: isWrite ? path : 'x' });
    const options = { a: reply('x'), b: reply('y'), big: reply('z'), tools: { read: { readOnly: true } } };
    const { engine } = pool({ ...options, audit: {}, random: createRandom(1).next });
    const step = () => engine.step({ messages: [user('Go')], tools: [tool('read'), tool('edit')] });
    for (let count = 0; count < 3000; count++) await step();
    expect(reasons(await step())).toContain('track-record');
    isWrite = true;
    expect((await step()).called.toSorted()).toEqual(['a', 'b', 'big']);
  });
});

describe('audits', () => {
  const always = { audit: { sampleRate: 1 } };

  test('do not hold up the step, and are reported as records of their own', async () => {
    const slow = Promise.withResolvers();
    const { engine, records } = pool({ ...always, big: () => slow.promise });
    expect(await engine.step('Sum?')).toMatchObject({ chosen: 'a', called: ['a', 'b'] });
    slow.resolve({ text: '42', costUsd: 0.5 });
    await engine.flush();
    expect(records[1]).toMatchObject({ policy: 'audit', costUsd: 0.5, savedUsd: -0.5, calls: [{ model: 'big' }] });
  });

  test('see the request as it was served, though the caller goes on to add to it', async () => {
    const lengths = [];
    const { engine } = pool({ ...always, grade: (_, { messages }) => lengths.push(messages.length) > 0 });
    const messages = [user('Sum?')];
    messages.push((await engine.step({ messages })).message);
    await engine.flush();
    expect(lengths).toEqual([1, 1]);
  });

  test('check each answer once, however many settings they try', async () => {
    const checked = [];
    const verifier = codeVerifier(() => checked.push(1) > 0);
    const { engine } = pool({ ...always, big: '42', verifier, random: () => 0 });
    for (let count = 0; count < 10; count++) await engine.step('Sum?').then(engine.flush);
    expect(checked.length).toBeGreaterThan(10);
    expect(checked.length).toBeLessThanOrEqual(20);
  });

  test('that fail count as losses, and the answer stands', async () => {
    const { engine } = pool({ ...always, big: failing(), onWarning() {} });
    expect((await engine.step('Sum?')).chosen).toBe('a');
    await engine.flush();
    expect((await engine.status()).lossBound).toBe(1);
  });

  test("count against the run's budget", async () => {
    const { engine } = pool({ ...always, big: { text: '42', costUsd: 0.1 } });
    const run = engine.run({ budgetUsd: 1 });
    await run.step('Sum?');
    expect(run.costUsd).toBeGreaterThan(0.1);
  });

  test('are not made for the first steps of a short script, a fixed policy, or a named model', async () => {
    const script = pool({ audit: {} });
    for (let count = 0; count < 3; count++) await script.engine.step('Sum?');
    const named = pool(always);
    await named.engine.step('Sum?', { model: 'a' });
    await Promise.all([script.engine.flush(), named.engine.flush()]);
    expect([...script.big.requests, ...named.big.requests]).toEqual([]);
    expect((await pool({ ...always, policy: hybridPolicy }).engine.status()).mode).toBe('off');
  });
});
