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

function discountsCache(model: Model): boolean {
  return model.price?.cachedInput !== undefined;
}

function keyOf(model: Model, prefix: string): string {
  return `${prefix}:${model.name}`;
}

/** How many of the prompt's tokens each model's vendor still has cached. */
export async function readWarmth(
  store: WarmthStore,
  pool: Iterable<Model>,
  prompt: Prompt,
): Promise<Map<Model, number>> {
  const models = [...pool].filter(discountsCache);
  if (models.length === 0 || prompt.tokens < MIN_CACHED_TOKENS) return new Map();
  const { shared, earlier, whole } = prompt.prefixes;
  const prefixes = [...(shared ? [shared.hash] : []), ...earlier, whole];
  const tokens = await store.get(models.flatMap((model) => prefixes.map((prefix) => keyOf(model, prefix))));
  return new Map(
    models.map((model, index) => [
      model,
      Math.max(0, ...tokens.slice(index * prefixes.length, (index + 1) * prefixes.length)),
    ]),
  );
}

/** Remembers what a call left in its vendor's cache. */
export async function noteWarmth(store: WarmthStore, model: Model, prompt: Prompt, usage: Usage): Promise<void> {
  // Anthropic caches only on request, and reports it. The others cache every long prompt.
  const tokens = promptTokens(usage) - (model.provider.startsWith('anthropic') ? usage.input : 0);
  if (!discountsCache(model) || tokens < MIN_CACHED_TOKENS) return;
  const ttlMs = prompt.longCache ? LONG_CACHE_MS : CACHE_MS;
  const { shared, whole } = prompt.prefixes;
  await store.set(keyOf(model, whole), tokens, ttlMs);
  const sharedTokens = Math.min(tokens, Math.floor(promptTokens(usage) * (shared?.share ?? 0)));
  if (shared && sharedTokens >= MIN_CACHED_TOKENS) await store.set(keyOf(model, shared.hash), sharedTokens, ttlMs);
}
