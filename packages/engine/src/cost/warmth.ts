import { promptTokens, type Model, type Usage, type WarmthStore } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import type { Prompt } from './prompt.ts';

const MAX_PREFIXES = 20_000;
/** No vendor caches a shorter prefix. */
const MIN_CACHED_TOKENS = 1024;
const CACHE_MS = 5 * 60_000;
const LONG_CACHE_MS = 60 * 60_000;

/** Cache warmth for one process. It forgets the least recently used prefixes first. */
export function memoryWarmth(clock: () => number = Date.now): WarmthStore {
  const entries = new LRUCache<string, { tokens: number; expiresAt: number }>({ max: MAX_PREFIXES });
  return {
    get(keys) {
      const now = clock();
      const found = keys.map((key) => entries.get(key));
      return Promise.resolve(found.map((entry) => (entry && entry.expiresAt > now ? entry.tokens : 0)));
    },
    set(key, tokens, ttlMs) {
      entries.set(key, { tokens, expiresAt: clock() + ttlMs });
      return Promise.resolve();
    },
  };
}

/** A model, or the baseline. */
export type CacheHolder = Pick<Model, 'name' | 'provider' | 'price'>;

/** The premium model's cache as it would be had that model answered every step. Savings are measured against it. */
export function baselineOf(premium: Model): CacheHolder {
  return {
    name: '',
    provider: 'baseline',
    get price() {
      return premium.price;
    },
  };
}

function discountsCache({ price }: CacheHolder): boolean {
  return price?.cachedInput !== undefined;
}

/** Anthropic caches only up to a mark, and its usage says how far that was. The others cache every long prompt. */
function tokensCached({ provider }: CacheHolder, usage: Usage): number {
  return promptTokens(usage) - (provider.startsWith('anthropic') ? usage.input : 0);
}

function keyOf({ name }: CacheHolder, prefix: string): string {
  return `${prefix}:${name}`;
}

export function mayBeCached(holder: CacheHolder, prompt: Prompt): boolean {
  return discountsCache(holder) && prompt.tokens >= MIN_CACHED_TOKENS;
}

/** How many of the prompt's tokens each holder still has cached. */
export async function readWarmth(
  store: WarmthStore,
  holders: readonly CacheHolder[],
  prompt: Prompt,
): Promise<Map<CacheHolder, number>> {
  const { shared, earlier, whole } = prompt.prefixes;
  const prefixes = [...(shared ? [shared.hash] : []), ...earlier, whole];
  const tokens = await store.get(holders.flatMap((holder) => prefixes.map((prefix) => keyOf(holder, prefix))));
  return new Map(
    holders.map((holder, index) => [
      holder,
      Math.max(0, ...tokens.slice(index * prefixes.length, (index + 1) * prefixes.length)),
    ]),
  );
}

/** Remembers what a call left in its vendor's cache. The step neither waits for this nor fails with it. */
export function noteWarmth(store: WarmthStore, holder: CacheHolder, prompt: Prompt, usage: Usage): void {
  const cached = tokensCached(holder, usage);
  if (!discountsCache(holder) || cached < MIN_CACHED_TOKENS) return;
  const { shared, whole } = prompt.prefixes;
  const note = async (prefix: string, share: number): Promise<void> => {
    const tokens = Math.min(cached, Math.floor(promptTokens(usage) * share));
    if (tokens < MIN_CACHED_TOKENS) return;
    await store.set(keyOf(holder, prefix), tokens, prompt.longCache ? LONG_CACHE_MS : CACHE_MS);
  };
  Promise.all([note(whole, 1), shared && note(shared.hash, shared.share)]).catch(() => undefined);
}
