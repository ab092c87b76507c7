import { costOf, usageOf } from '@daa/spec';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { codeVerifier, judgeVerifier, memoryBudget } from '../src/index.ts';
import { cheap, dear, failing, gullible, hanging, pool, reasons, tokens, user } from './pool.ts';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

describe('cache warmth', () => {
  const history = [{ role: 'system', content: 'Be brief' }, user(tokens(100_000))];
  const easyTurn = { messages: [...history, { role: 'assistant', content: 'Read.' }, user('Thanks')] };
  const cached = { price: { input: 2, cachedInput: 0.1, output: 10 } };

  async function warmedUp(options = {}) {
    const models = pool({
      a: cheap('a', '42', { price: { input: 0.3, output: 1 } }),
      b: '42',
      big: dear('Read.', cached),
      ...options,
    });
    await models.engine.step({ messages: history }, { model: 'big' });
    return models;
  }

  test.each([undefined, gullible])(
    'an easy turn stays on a warm premium model, with its prefix untouched %#',
    async (policy) => {
      const { engine, big } = await warmedUp({ policy });
      expect(reasons(await engine.step(easyTurn))).toEqual(['probing-costs-more', 'premium']);
      expect(big.requests[1].messages).toBe(easyTurn.messages);
    },
  );

  test('warmth is a cost and no lock: it lapses, and belongs to one prefix', async () => {
    let now = 0;
    const { engine } = await warmedUp({ clock: () => now });
    const edited = easyTurn.messages.with(0, { role: 'system', content: 'Be terse' });
    expect((await engine.step({ messages: edited })).chosen).not.toBe('big');
    now = 6 * 60_000;
    expect((await engine.step(easyTurn)).chosen).not.toBe('big');
  });

  test('one premium step does not hold the rest of a run, since warming the cheap models pays for itself', async () => {
    const price = { input: 0.25, cachedInput: 0.025, output: 2 };
    const echo = ({ messages }) => `${messages.length}`;
    const { engine } = pool({
      a: cheap('a', echo, { price }),
      b: cheap('b', echo, { price }),
      big: dear(echo, { price: { input: 4, cachedInput: 0.2, output: 20 } }),
      doubtThreshold: Infinity,
    });
    const run = engine.run({ messages: history });
    await run.step([], { model: 'big' });
    const reasonsSeen = [];
    for (let step = 1; step < 40; step++) reasonsSeen.push(...reasons(await run.step(`Step ${step}`)));
    expect(reasonsSeen).not.toContain('probing-costs-more');
    expect(reasonsSeen.filter((reason) => reason === 'agreement').length).toBeGreaterThan(35);
  });

  test("a policy's usual calls are weighed against a warm premium model, not only its first", async () => {
    const expecting = (calls) => ({
      name: 'test',
      decide: (state) => ({ ...gullible.decide(state), expectedCalls: calls }),
    });
    const a = cheap('a', '42', { price: { input: 0.05, output: 1 } });
    const firstReason = async (calls) =>
      reasons(await (await warmedUp({ a, policy: expecting(calls) })).engine.step(easyTurn))[0];
    expect(await firstReason({ a: 1, big: 0.1 })).toBe('test');
    expect(await firstReason({ a: 1, big: 0.8 })).toBe('premium-is-cheaper');
  });

  test('a long system prompt is warm for other conversations', async () => {
    const { engine } = pool({
      a: cheap('a', '42', { price: { input: 0.3, output: 1 } }),
      b: '42',
      big: dear('', cached),
    });
    const asking = (question) => ({ messages: [{ role: 'system', content: tokens(100_000) }, user(question)] });
    await engine.step(asking('One'), { model: 'big' });
    expect((await engine.step(asking('Two'))).called).toEqual(['big']);
  });

  test('Anthropic is warm only when its usage shows that it cached', async () => {
    const { engine } = await warmedUp({ big: { ...dear('Read.', cached), provider: 'anthropic' } });
    expect((await engine.step(easyTurn)).chosen).not.toBe('big');
  });

  test.each(['scripted', 'anthropic'])(
    'savings are measured against a premium model that would have stayed warm: %s',
    async (provider) => {
      const { engine } = pool({ big: { ...dear('', cached), provider } });
      const first = await engine.step({ messages: history });
      const second = await engine.step(easyTurn);
      expect(first.record.premiumCostUsd).toBeCloseTo(0.2, 3);
      expect(second.record.premiumCostUsd).toBeCloseTo(0.01, 3);
      expect(second.record.savedUsd).toBeLessThan(0);
    },
  );

  test('a warmth store that is down costs no answer', async () => {
    const down = () => Promise.reject(new Error('down'));
    const { engine } = await warmedUp({ warmth: { get: down, set: down } });
    expect((await engine.step(easyTurn)).text).toBe('42');
  });
});

describe('savings', () => {
  test('count every probe and judge, and may be negative', async () => {
    const verifier = judgeVerifier(cheap('judge', { text: 'PASS', costUsd: 0.002135 }));
    const { costUsd, record } = await pool({ a: { text: '42', costUsd: 0.000079 }, verifier }).engine.step('Hi');
    expect(costUsd).toBeCloseTo(2 * 0.000079 + 0.002135, 12);
    expect(record.savedUsd).toBe(record.premiumCostUsd - costUsd);
    expect(record.savedUsd).toBeLessThan(0);
  });

  test('count discarded drafts and cut calls', async () => {
    const usage = usageOf({ input: 1000, output: 40 });
    const { record } = await pool({ a: { text: '1', costUsd: 0.001 }, b: failing('cut-stream', usage) }).engine.step(
      'Hi',
    );
    expect(record.calls[1]).toMatchObject({ usage, estimated: true, costUsd: 0.00012 });
    expect(record.savedUsd).toBeCloseTo(-0.00112, 12);
  });

  test('an unknown cost is never zero', async () => {
    const { costUsd, record } = await pool({ a: cheap('a', '42', { price: undefined }), b: '42' }).engine.step('Hi');
    expect([costUsd, record.savedUsd]).toEqual([undefined, undefined]);
  });
});

describe('budgets', () => {
  /** Writes as much as it is allowed, with the least favourable tokenizer. */
  const greedy = (text) => (request) => ({
    text,
    usage: usageOf({ cacheWrite: Buffer.byteLength(request.messages[0].content), output: request.maxOutputTokens }),
  });

  test('of eight concurrent steps with room for one, one is answered', async () => {
    const { engine, big } = pool({ economy: [], big: greedy('ok'), budget: { totalUsd: 0.03 } });
    const request = { messages: [user('Hi')], maxOutputTokens: 1000 };
    const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => engine.step(request)));
    expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(Array(7).fill('budget-exceeded'));
    expect(big.requests).toHaveLength(1);
  });

  test('a fan-out is reserved as one amount, and settled at what it cost', async () => {
    const budget = memoryBudget(1);
    const reserve = vi.spyOn(budget, 'reserve');
    const { costUsd } = await pool({ parallel: true }).engine.step('Hi', { budget });
    expect(reserve).toHaveBeenCalledOnce();
    expect(await budget.remainingUsd()).toBeCloseTo(1 - costUsd, 12);
  });

  test('a request with no output limit is given one, and does not hold the whole budget', async () => {
    const { engine, big } = pool({ economy: [], budget: { totalUsd: 1 } });
    await Promise.all(Array.from({ length: 12 }, () => engine.step('Hi')));
    expect(Math.min(...big.requests.map(({ maxOutputTokens }) => maxOutputTokens))).toBeGreaterThanOrEqual(2048);
  });

  test("a vendor's paid tools are limited to the uses that are held for, and their fees are in the hold", async () => {
    const search = { type: 'web_search_20250305', name: 'web_search' };
    const vendorFields = {
      anthropic: { tools: [search] },
      'openai-responses': { tools: [{ type: 'image_generation' }] },
    };
    const request = { messages: [user('Hi')], maxOutputTokens: 10, vendorFields };
    const { engine, big } = pool({ economy: [] });
    await engine.step(request);
    await engine.step(request, { budget: memoryBudget(5) });
    expect(big.requests[0].vendorFields).toBe(vendorFields);
    expect(big.requests[1].vendorFields).toMatchObject({
      anthropic: { tools: [{ ...search, max_uses: 5 }] },
      'openai-responses': { max_tool_calls: 5 },
    });
    await expect(engine.step(request, { budget: memoryBudget(1) })).rejects.toMatchObject({ code: 'budget-exceeded' });
  });

  test('without a budget no limit is invented', async () => {
    const { engine, a } = pool();
    await engine.step('Hi');
    expect(a.requests[0].maxOutputTokens).toBeUndefined();
  });

  test('a model without a price is refused under a cap', async () => {
    const budget = { totalUsd: 5 };
    const unpriced = pool({ a: cheap('a', '42', { price: undefined }), b: '42', budget });
    expect((await unpriced.engine.step('Hi')).record.masked).toEqual({ a: 'unpriced' });
    await expect(unpriced.engine.step('Hi', { model: 'a' })).rejects.toThrow('a has no price');
    expect(unpriced.a.requests).toEqual([]);
  });

  test('when the premium model is unaffordable, agreement still answers and disagreement fails', async () => {
    const budget = { stepUsd: 0.001 };
    expect(await pool({ budget }).engine.step('Hi')).toMatchObject({
      chosen: 'a',
      record: { masked: { big: 'unaffordable' } },
    });
    await expect(pool({ a: '1', b: '2', budget }).engine.step('Hi')).rejects.toMatchObject({ code: 'budget-exceeded' });
  });

  /** Like a trained policy, it takes the best action that it is allowed. */
  const doubting = {
    name: 'test',
    decide({ candidates, allows }) {
      if (candidates.length === 0) return { action: { strategy: 'single', model: 'a' }, reason: 'first-opinion' };
      const premium = { strategy: 'single', model: 'big' };
      if (allows(premium)) return { action: premium, reason: 'doubt', final: true, likeliest: 0 };
      return { action: { strategy: 'accept', candidate: 0 }, reason: 'confident' };
    },
  };

  test('a lack of money never passes for confidence', async () => {
    const options = { a: "I don't know.", policy: doubting, budget: { stepUsd: 0.001 } };
    await expect(pool(options).engine.step('Hi')).rejects.toMatchObject({ code: 'budget-exceeded' });
    const result = await pool({ ...options, bestEffort: true }).engine.step('Hi');
    expect([result.chosen, result.bestEffort, reasons(result).at(-1)]).toEqual(['a', true, 'best-available']);
  });

  test("overlapping steps wait for each other's holds, and keep their output limit", async () => {
    const slow = () => new Promise((resolve) => setTimeout(resolve, 5, 'right'));
    const { engine, big } = pool({ a: 'wrong', big: slow, policy: doubting });
    const budget = memoryBudget(5);
    const request = { messages: [user('Hi')], maxOutputTokens: 32_000 };
    const first = Array.from({ length: 12 }, () => engine.step(request, { budget }));
    await new Promise((resolve) => setImmediate(resolve));
    const results = await Promise.all([...first, engine.step(request, { budget })]);
    expect(results.map(({ text }) => text)).toEqual(Array(13).fill('right'));
    expect(big.requests.every(({ maxOutputTokens }) => maxOutputTokens === 32_000)).toBe(true);
    expect(await budget.heldUsd()).toBe(0);
  });

  test.each([
    ['whole', (messages) => messages],
    ['without its start', (messages) => messages.slice(-3)],
  ])('runUsd follows a conversation that is sent %s', async (_how, trimmed) => {
    const { engine } = pool({ economy: [], big: greedy('ok'), budget: { runUsd: 0.07 } });
    const stepsOf = async (topic) => {
      const messages = [];
      for (let step = 0; step < 9; step++) {
        messages.push(user(`${topic} ${step}`));
        const request = { messages: structuredClone(trimmed(messages)), maxOutputTokens: 1000 };
        const result = await engine.step(request).catch((error) => error);
        if (result.code) return [step, result.code];
        messages.push(result.message);
      }
    };
    expect(await Promise.all([stepsOf('cats'), stepsOf('dogs')])).toEqual(Array(2).fill([3, 'budget-exceeded']));
  });

  test('each run has its own budget', async () => {
    const { engine } = pool({ economy: [], big: greedy('ok'), budget: { runUsd: 0.03 } });
    const run = engine.run({ maxOutputTokens: 1000 });
    await run.step('Hi');
    await expect(run.step('Hi')).rejects.toMatchObject({ code: 'budget-exceeded' });
    const richer = engine.run({ maxOutputTokens: 1000, budgetUsd: 0.05 });
    await richer.step('Hi');
    expect((await richer.step('Hi')).text).toBe('ok');
  });

  test.each(['reserve', 'remainingUsd'])('fail closed when %s cannot be reached, and hold nothing', async (method) => {
    const { engine, a, big } = pool({ economy: [], big: greedy('ok'), budget: { totalUsd: 0.03 } });
    const request = { messages: [user('Hi')], maxOutputTokens: 1000 };
    const budget = { ...memoryBudget(1), [method]: () => Promise.reject(new Error('connection lost')) };
    await expect(engine.step(request, { budget })).rejects.toMatchObject({ code: 'budget-unavailable' });
    await expect(pool({ a, b: '' }).engine.step(request, { budget })).rejects.toMatchObject({
      code: 'budget-unavailable',
    });
    expect([...a.requests, ...big.requests]).toEqual([]);
    expect((await engine.step(request)).text).toBe('ok');
  });

  test('are never exceeded, whatever the prompts, limits, tiers and retries', () =>
    fc.assert(
      fc.asyncProperty(
        fc.record({ stepUsd: fc.integer({ min: 1, max: 300 }), totalUsd: fc.integer({ min: 1, max: 1000 }) }),
        fc.array(
          fc.record({
            length: fc.integer({ min: 1, max: 2000 }),
            limit: fc.option(fc.integer({ min: 1, max: 4000 }), { nil: undefined }),
          }),
          { maxLength: 12 },
        ),
        fc.boolean(),
        async (thousandths, requests, parallel) => {
          const budget = { stepUsd: thousandths.stepUsd / 1000, totalUsd: thousandths.totalUsd / 1000 };
          const price = {
            input: 4,
            cacheWrite: 5,
            output: 20,
            tiers: [{ aboveTokens: 2000, input: 8, cacheWrite: 10, output: 30 }],
          };
          const verifier = codeVerifier(() => false);
          const { engine, records } = pool({
            a: greedy('1'),
            b: greedy('2'),
            big: dear(greedy('3'), { price }),
            budget,
            parallel,
            verifier,
          });
          await Promise.allSettled(
            requests.map(({ length, limit }) =>
              engine.step({ messages: [user('語'.repeat(length))], maxOutputTokens: limit }),
            ),
          );
          const costs = records.map(({ costUsd }) => costUsd);
          expect(Math.max(0, ...costs)).toBeLessThanOrEqual(budget.stepUsd + 1e-12);
          expect(sum(costs)).toBeLessThanOrEqual(budget.totalUsd + 1e-12);
        },
      ),
      { seed: 1 },
    ));
});

describe('deadline and abort', () => {
  function useFakeTimers() {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
  }

  test('an abort reaches every branch, and the budget keeps all that they might have used', async () => {
    const controller = new AbortController();
    const budget = memoryBudget(1);
    const reserve = vi.spyOn(budget, 'reserve');
    const leaving = (request, options) => (setImmediate(() => controller.abort()), hanging(request, options));
    const { engine, records, a, big } = pool({ a: hanging, b: leaving, parallel: true });
    await expect(engine.step('Hi', { signal: controller.signal, budget })).rejects.toMatchObject({ code: 'aborted' });
    const eachUsd = costOf(a.price, usageOf({ input: 1000, output: 100 }));
    expect(records[0].calls).toMatchObject(Array(2).fill({ estimated: true, error: 'aborted', costUsd: eachUsd }));
    expect(await budget.remainingUsd()).toBeCloseTo(1 - reserve.mock.calls[0][0], 12);
    expect(reserve.mock.calls[0][0]).toBeGreaterThan(10 * eachUsd);
    expect(big.requests).toEqual([]);
  });

  test('a step that is aborted beforehand calls nobody', async () => {
    const { engine, records } = pool();
    await expect(engine.step('Hi', { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'aborted' });
    expect(records[0].calls).toEqual([]);
  });

  const never = () => new Promise(() => {});

  test.each([
    ['a model', { a: '1', b: '2', big: never }, {}],
    ['a verifier', { verifier: codeVerifier(never) }, {}],
    ['a person', { a: '1', b: '2', big: failing(), onEscalate: never }, {}],
    ['a budget store', {}, { budget: { ...memoryBudget(1), reserve: never } }],
  ])('one deadline ends the step, even where %s ignores it', async (_who, options, stepOptions) => {
    useFakeTimers();
    const outcome = pool({ ...options, deadlineMs: 9000 })
      .engine.step('Hi', stepOptions)
      .catch((error) => error.code);
    await vi.advanceTimersByTimeAsync(10_000);
    expect(await outcome).toBe('deadline');
    expect(vi.getTimerCount()).toBe(0);
  });

  test.each([hanging, never])('an economy model that hangs leaves the premium model time to answer %#', async (a) => {
    useFakeTimers();
    const outcome = pool({ a, deadlineMs: 9000 }).engine.step('Hi');
    await vi.advanceTimersByTimeAsync(4000);
    const { chosen, record } = await outcome;
    expect([chosen, record.calls[0].estimated]).toEqual(['big', true]);
  });
});
