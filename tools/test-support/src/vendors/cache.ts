import { hash } from 'node:crypto';
import { estimateTextTokens, type CacheControl, type Usage } from '@daa/spec';
import { demand } from './protocol.ts';
import type { VendorCall } from './script.ts';

type Json = Record<string, unknown>;
export type PromptUsage = Pick<Usage, 'input' | 'cachedInput' | 'cacheWrite' | 'longCacheWrite'>;

interface Prefix {
  key: string;
  tokens: number;
  mark: CacheControl | undefined;
}

const SHORTEST_CACHED_TOKENS = 1024;
const MOST_MARKS = 4;
const LOOKBACK_BLOCKS = 20;
const LIFETIMES_MS = { '5m': 300_000, '1h': 3_600_000 };

/**
 * Bills prompts as the vendors do, at four bytes of JSON a token. Claude, on any API, writes the prefixes that are
 * marked, and reads one only from a mark at most 20 blocks after it. Other models keep every prefix, at no charge.
 */
export class PromptCache {
  readonly #entries = new Map<string, { usedAt: number; lifetimeMs: number }>();
  readonly #clock: () => number;

  constructor(clock: () => number) {
    this.#clock = clock;
  }

  bill(call: VendorCall): PromptUsage {
    const now = this.#clock();
    const prefixes = prefixesOf(call);
    const isOptIn = call.api === 'anthropic' || call.model.includes('claude');
    const marks = prefixes.flatMap(({ mark }, index) => (mark ? [index] : []));
    demand(
      marks.length <= MOST_MARKS,
      `A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`,
    );
    const hit = prefixes.findLast(({ key }, index) => {
      const entry = this.#entries.get(key);
      const isInReach = !isOptIn || marks.some((mark) => mark >= index && mark - index < LOOKBACK_BLOCKS);
      return entry && now - entry.usedAt < entry.lifetimeMs && isInReach;
    });
    if (hit) this.#entries.get(hit.key)!.usedAt = now;

    const usage = { input: 0, cachedInput: hit?.tokens ?? 0, cacheWrite: 0, longCacheWrite: 0 };
    let covered = usage.cachedInput;
    for (const { key, tokens, mark } of prefixes) {
      if (tokens < SHORTEST_CACHED_TOKENS || (isOptIn && !mark)) continue;
      this.#entries.set(key, { usedAt: now, lifetimeMs: LIFETIMES_MS[mark?.ttl ?? '5m'] });
      if (!isOptIn || tokens <= covered) continue;
      usage[mark?.ttl === '1h' ? 'longCacheWrite' : 'cacheWrite'] += tokens - covered;
      covered = tokens;
    }
    return { ...usage, input: (prefixes.at(-1)?.tokens ?? 0) - covered };
  }
}

function prefixesOf({ model, body }: VendorCall): Prefix[] {
  const turns = listOf(body.messages ?? body.input ?? body.contents).flatMap(({ content, parts, ...rest }) => {
    const [first, ...others] = listOf(content ?? parts);
    return [{ ...rest, first }, ...others];
  });
  const blocks = [
    ...listOf(body.tools),
    ...listOf(body.system ?? body.instructions ?? body.systemInstruction),
    ...turns,
  ];
  let [key, tokens] = [model, 0];
  return blocks.map((block, index) => {
    let mark = index === blocks.length - 1 ? (body.cache_control as CacheControl | undefined) : undefined;
    const text = JSON.stringify(block, (name, value: unknown) => {
      if (name !== 'cache_control') return value;
      mark = value as CacheControl;
      return undefined;
    });
    key = hash('sha1', key + text, 'base64');
    tokens += estimateTextTokens(text);
    return { key, tokens, mark };
  });
}

function listOf(value: unknown): Json[] {
  return typeof value === 'string' ? [{ type: 'text', text: value }] : ([value ?? []].flat() as Json[]);
}
