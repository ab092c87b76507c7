import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { memoryBudget } from '../src/index.ts';
import { cheap, dear, failing, gullible, hanging, pool, user } from './pool.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const after = (ms, text) => () => new Promise((resolve) => setTimeout(resolve, ms, text));

/** Takes steps a second apart on the simulated clock. */
async function timed(engine, count, gapMs = 1000) {
  const results = [];
  for (let index = 0; index < count; index++) {
    let result;
    void engine.step('Hi').then((done) => (result = done));
    while (!result) await vi.advanceTimersByTimeAsync(500);
    results.push({ ...result, ms: result.record.latencyMs });
    await vi.advanceTimersByTimeAsync(gapMs);
  }
  return results;
}

describe('a cheap model', () => {
  const setUp = (a) => {
    const warnings = [];
    const models = pool({
      a,
      b: '',
      big: after(2000, 'premium'),
      policy: gullible,
      clock: () => Date.now(),
      onWarning: (text) => warnings.push(text),
    });
    return { ...models, warnings };
  };

  test.each([1000, 200_000])(
    'that hangs delays one step, is named, and is used again once it answers: %d ms apart',
    async (gapMs) => {
      let script = hanging;
      const { engine, warnings } = setUp((...call) => script(...call));
      const [first, ...rest] = await timed(engine, 100, gapMs);
      expect(first.ms).toBeLessThan(13_000);
      expect(Math.max(...rest.map(({ ms }) => ms))).toBeLessThan(2100);
      expect(warnings[0]).toMatch(/^a is late/);
      script = () => '42';
      expect((await timed(engine, 100)).at(-1).chosen).toBe('a');
    },
  );

  test('that is only slow is waited for, once it has shown that it answers', async () => {
    const chosen = (await timed(setUp(after(40_000, '42')).engine, 20)).map((result) => result.chosen);
    expect([chosen[0], ...chosen.slice(-5)]).toEqual(['big', ...Array(5).fill('a')]);
  });

  test('is waited for where the premium model cannot be paid', async () => {
    const { engine } = pool({ a: after(40_000, '42'), b: '', policy: gullible, budget: { stepUsd: 0.001 } });
    expect((await timed(engine, 1))[0].chosen).toBe('a');
  });

  test('that keeps failing is left out, and tried again later', async () => {
    let script = failing('server');
    const { engine, warnings, a } = setUp(() => script());
    const results = await timed(engine, 5, 0);
    expect([a.requests.length, results[4].record.masked]).toEqual([4, { a: 'failing' }]);
    expect(warnings).toEqual([expect.stringMatching(/^a keeps failing.*it failed/)]);
    script = () => '42';
    expect((await timed(engine, 3)).at(-1).chosen).toBe('a');
  });

  test('that fails now and then is still asked', async () => {
    let count = 0;
    const { engine, a } = setUp(() => (++count % 8 < 5 ? '42' : failing('server')()));
    await timed(engine, 40, 0);
    expect(a.requests).toHaveLength(40);
  });

  test("is not left out for a request's own faults", async () => {
    const { engine, a } = setUp(failing('bad-request'));
    await timed(engine, 6, 0);
    expect(a.requests).toHaveLength(6);
  });
});

describe("the premium model's fall-backs", () => {
  const spare = () => cheap('spare', 'spare answer', { price: { input: 5, output: 25 } });

  test.each([{ economy: [] }, { a: '1', b: '2' }])(
    'answer when it is down, at their own price, and it is then passed over: %j',
    async (options) => {
      const { engine, big } = pool({ ...options, big: dear(failing('server')), fallbacks: [spare()], onWarning() {} });
      const results = [];
      for (let step = 0; step < 5; step++) results.push(await engine.step('Hi'));
      expect(results.map(({ chosen, text }) => [chosen, text])).toEqual(Array(5).fill(['spare', 'spare answer']));
      expect(results[0].called.slice(-2)).toEqual(['big', 'spare']);
      expect(results[0].record.calls.at(-1).costUsd).toBeGreaterThan(0);
      expect(big.requests).toHaveLength(4);
    },
  );

  test('are not sent a request that it turned down as bad', async () => {
    const fallback = spare();
    const { engine } = pool({ economy: [], big: dear(failing('bad-request')), fallbacks: [fallback] });
    await expect(engine.step('Hi')).rejects.toMatchObject({ fault: 'bad-request' });
    expect(fallback.requests).toEqual([]);
  });
});

test('a reply with no usage is charged to a budget at all that it could have cost', async () => {
  const budget = memoryBudget(0.25);
  const { engine, big } = pool({ economy: [], big: { text: 'ok', usageIsEstimated: true } });
  const request = { messages: [user('Think hard')], maxOutputTokens: 5000 };
  for (let step = 0; step < 60; step++) await engine.step(request, { budget }).catch(() => undefined);
  expect(big.requests).toHaveLength(2);
});
