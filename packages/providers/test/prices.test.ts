import { costOf, promptTokens, usageOf } from '@daa/spec';
import { calcPrice } from '@pydantic/genai-prices';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lookUpPrice } from '../src/index.ts';
import { providers, question, serve } from './providers.ts';

test.each([
  ['openai', 'gpt-6-luna'],
  ['openai', 'gpt-4.1-mini'],
  ['anthropic', 'claude-haiku-5-5'],
  ['anthropic', 'claude-opus-5-5'],
  ['google', 'gemini-2.5-pro'],
])("the cost of %s's %s equals the catalogue's own, on both sides of a tier", (providerId, modelId) => {
  const tokens = fc.oneof(fc.nat(150_000), fc.constantFrom(0, 100_000, 200_000, 272_000));
  const usages = fc.record({ input: tokens, cachedInput: tokens, cacheWrite: tokens, output: tokens }).map(usageOf);
  const property = fc.property(usages, (usage) => {
    const counts = {
      input_tokens: promptTokens(usage),
      cache_read_tokens: usage.cachedInput,
      cache_write_tokens: usage.cacheWrite,
      output_tokens: usage.output,
    };
    expect(costOf(lookUpPrice(providerId, modelId), usage)).toBeCloseTo(
      calcPrice(counts, modelId, { providerId }).total_price,
      9,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a running model's price follows the date", async () => {
  const model = providers.genai((await serve('')).url, {}, 'gemini-3.8-flash');
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-12-31T12:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const before = model.price.input;
  vi.setSystemTime(new Date('2027-01-01T12:00Z'));
  expect(model.price.input).toBe(2 * before);
});

test('a hosted service is priced by its address, and a server of your own is not', () => {
  expect(lookUpPrice('https://api.deepseek.com/v1', 'deepseek-chat').output).toBeGreaterThan(0);
  for (const provider of ['http://127.0.0.1:8080/v1', 'openai-compatible', 'local'])
    expect(lookUpPrice(provider, 'gpt-4.1-mini')).toBeUndefined();
});

test('an unknown model has no price and no cost, until it is given one', async () => {
  const { url } = await serve({ text: 'Sunny.', usage: { input: 1000, output: 100 } });
  const unknown = providers.anthropic(url, {}, 'claude-unheard-of');
  expect(unknown.price).toBeUndefined();
  expect((await unknown.generate(question)).costUsd).toBeUndefined();
  const priced = providers.anthropic(url, { price: { input: 1, output: 10 } }, 'claude-unheard-of');
  expect((await priced.generate(question)).costUsd).toBe(0.002);
});

test('context windows come from the catalogue, and settings replace them', async () => {
  const { url } = await serve('');
  const context = (capabilities) =>
    providers.anthropic(url, { capabilities }, 'claude-haiku-4-5').capabilities.contextTokens;
  expect([context(), context({ contextTokens: undefined }), context({ contextTokens: 8000 })]).toEqual([
    200_000, 200_000, 8000,
  ]);
  expect(providers.aiSdk(url).price).toEqual(lookUpPrice('anthropic', 'claude-sonnet-5'));
});
