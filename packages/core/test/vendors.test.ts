import { anthropic } from '@daa/providers/anthropic';
import { google } from '@daa/providers/google';
import { openai, openaiCompatible } from '@daa/providers/openai';
import { costOf, createRandom } from '@daa/spec';
import { startVendorServer } from '@daa/test-support/vendors';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createArbitrator, DaaError, memoryBudget } from '../src/index.ts';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

async function serve(script) {
  const server = await startVendorServer(script);
  onTestFinished(() => server.close());
  return server;
}

test('two local models are arbitrated with no key and no download', async () => {
  vi.stubEnv('OPENAI_API_KEY', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await serve(() => '42');
  const [premium, ...economy] = ['large', 'small', 'tiny'].map((id) => openaiCompatible(id, { baseUrl: server.url }));
  expect(await createArbitrator({ premium, economy }).step('6 × 7?')).toMatchObject({
    text: '42',
    called: ['small', 'tiny'],
  });
});

test('a caller that leaves closes every upstream call, and is billed an estimate', async () => {
  const controller = new AbortController();
  const server = await serve(() => (server.calls.length === 2 && controller.abort(), { fault: 'hang' }));
  const [premium, ...economy] = [10, 1, 2].map((rate) =>
    openaiCompatible(`m${rate}`, { baseUrl: server.url, price: { input: rate, output: rate } }),
  );
  const onDecision = vi.fn();
  const step = createArbitrator({ premium, economy, parallel: true, onDecision }).step('Hi', {
    signal: controller.signal,
  });
  await expect(step).rejects.toMatchObject({ code: 'aborted' });
  await Promise.all(server.calls.map(({ settled }) => settled));
  expect(server.calls.map(({ outcome }) => outcome)).toEqual(['aborted', 'aborted']);
  expect(onDecision.mock.calls[0][0].calls.map(({ estimated, costUsd }) => estimated && costUsd > 0)).toEqual([
    true,
    true,
  ]);
});

test('1,000 steps at concurrency 100, with 30% of calls failing, keep a true ledger within the budget', async () => {
  const [STEPS, CONCURRENCY, FAULT_SHARE, BUDGET_USD] = [1000, 100, 0.3, 4];
  const prices = {
    mini: { input: 0.1, output: 0.5 },
    flash: { input: 0.3, output: 1 },
    opus: { input: 4, output: 20 },
  };
  const briefly = { 'retry-after-ms': '1', 'retry-after': '0' };
  const faults = [
    { status: 429, headers: briefly },
    { status: 500, headers: briefly },
    { fault: 'hang' },
    { fault: 'cut' },
  ];
  const random = createRandom(1);

  // A hung call is timed out by its model's wrapper, not by a clock, so no healthy call is lost on a slow machine.
  const timeOuts = new Map();
  const server = await serve(({ model, body }) => {
    const question = Number(/Question (\d+)/.exec(JSON.stringify(body))[1]);
    const isWrong = model === 'flash' && question % 3 === 0;
    const reply = {
      text: `After some thought, the answer is ${question + Number(isWrong)}.`,
      usage: { input: 30, output: 400 },
    };
    const fault = random.next() < FAULT_SHARE ? faults[random.integer(faults.length)] : {};
    if (fault.fault === 'hang') timeOuts.get(`${model} Question ${question}`).abort();
    return { ...reply, ...fault };
  });
  const modelOf = (provider, id) => {
    const model = provider(id, { apiKey: 'test', baseUrl: server.url, price: prices[id] });
    const generate = (request, options) => {
      const timeOut = new AbortController();
      timeOuts.set(`${id} ${request.messages[0].content}`, timeOut);
      return model.generate(request, { ...options, signal: AbortSignal.any([options.signal, timeOut.signal]) });
    };
    // A local model is never taken to be late.
    return { ...model, provider: 'local', generate };
  };

  const records = [];
  const arbitrator = createArbitrator({
    premium: modelOf(anthropic, 'opus'),
    economy: [modelOf(openai, 'mini'), modelOf(google, 'flash')],
    parallel: true,
    audit: { sampleRate: 0 },
    onDecision: (record) => records.push(record),
  });
  const budget = memoryBudget(BUDGET_USD);
  const outcomes = [];
  let next = 0;
  async function takeSteps() {
    while (next < STEPS) {
      const question = next++;
      const request = { messages: [{ role: 'user', content: `Question ${question}` }], maxOutputTokens: 400 };
      const onDelta = question % 2 === 0 ? () => {} : undefined;
      outcomes[question] = await arbitrator.step(request, { budget, onDelta }).catch((error) => error);
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, takeSteps));
  await Promise.all(server.calls.map(({ settled }) => settled));

  const errors = outcomes.filter((outcome) => outcome instanceof Error);
  expect(errors.filter((error) => !(error instanceof DaaError))).toEqual([]);
  expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(['model-failed', 'budget-exceeded']));
  expect(errors.length).toBeLessThan(STEPS / 2);
  expect(
    outcomes.filter((outcome, question) => !(outcome instanceof Error) && !outcome.text.endsWith(` ${question}.`)),
  ).toEqual([]);
  expect(records).toHaveLength(STEPS);

  const completed = server.calls.filter(({ outcome }) => outcome === 'completed');
  expect(1 - completed.length / server.calls.length).toBeCloseTo(FAULT_SHARE, 1);
  expect(new Set(server.calls.map(({ outcome }) => outcome))).toEqual(
    new Set(['completed', 'rejected', 'cut', 'aborted']),
  );
  const ledger = records.flatMap(({ calls }) => calls);
  for (const [name, price] of Object.entries(prices)) {
    const billed = ledger.filter(({ model, error }) => model === name && !error).map(({ costUsd }) => costUsd);
    const served = completed.filter(({ model }) => model === name).map(({ usage }) => costOf(price, usage));
    expect(billed).toHaveLength(served.length);
    expect(sum(billed)).toBeCloseTo(sum(served), 9);
  }
  // The budget keeps the whole hold of each call that broke off, which is more than the estimate in the record.
  const chargedUsd = BUDGET_USD - (await budget.remainingUsd());
  const knownUsd = sum(ledger.filter(({ estimated }) => !estimated).map(({ costUsd }) => costUsd));
  const brokenOff = ledger.filter(({ estimated }) => estimated);
  const outputUsd = sum(brokenOff.map(({ model }) => (400 * prices[model].output) / 1e6));
  expect(chargedUsd).toBeLessThanOrEqual(BUDGET_USD);
  expect(chargedUsd - knownUsd).toBeGreaterThan(outputUsd);
  expect(chargedUsd - knownUsd).toBeLessThan(1.1 * outputUsd);
});
