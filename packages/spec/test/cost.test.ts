import { expect, test } from 'vitest';
import { costOf, usageOf } from '@daa/spec';

test('each kind of token is billed once, at its own rate', () => {
  const price = { input: 3, output: 15, cachedInput: 0.3, cacheWrite: 3.75, longCacheWrite: 6 };
  const usage = usageOf({ input: 1, cachedInput: 10, cacheWrite: 100, longCacheWrite: 1000, output: 2, reasoning: 20 });
  expect(costOf(price, usage) * 1e6).toBeCloseTo(3 + 3 + 375 + 6000 + 330);
});

test('a tier applies to the whole call once the prompt, cached or not, passes it', () => {
  const price = { input: 1, output: 1, tiers: [{ aboveTokens: 100, input: 5, output: 10 }] };
  expect(costOf(price, usageOf({ input: 100, output: 1 })) * 1e6).toBeCloseTo(101);
  expect(costOf(price, usageOf({ input: 100, cachedInput: 1, output: 1 })) * 1e6).toBeCloseTo(515);
});
