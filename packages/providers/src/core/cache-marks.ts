// Claude caches a prompt only up to the places that are marked. Other vendors cache every long prompt.
import { crc32 } from 'node:zlib';
import {
  cacheMarksOf,
  estimatePromptTokens,
  isSystem,
  textOf,
  type Api,
  type CacheControl,
  type ContentPart,
  type Message,
  type ModelRequest,
} from '@daa/spec';
import { LRUCache } from 'lru-cache';
import { filledPartsOf } from './history.ts';

const MARK: CacheControl = { type: 'ephemeral' };
const MOST_MARKS = 4;
/** Half the shortest prefix that is cached, since the count is an estimate. A mark on a shorter one costs nothing. */
const SHORTEST_MARKED_TOKENS = 512;
/** Claude looks for an earlier entry at most 20 blocks before each mark. */
const BLOCKS_BETWEEN_MARKS = 16;
const MOST_UNREAD_WRITES = 20;
const REMEMBERED_PREFIXES = 1000;

export function isClaude(modelId: string): boolean {
  return /claude|^anthropic\//i.test(modelId);
}

/** Which prefixes of a request are likely to be read again. */
interface Worth {
  /** The tools and system prompt, which other conversations share. */
  shared: boolean;
  /** The whole prompt, which the next turn reads. */
  whole: boolean;
}

/** Sets one model's marks. A write costs a quarter more than plain input, so it stops making those that nothing reads. */
export class CacheMarker {
  readonly #sharedPrefixes = new LRUCache<number, true>({ max: REMEMBERED_PREFIXES });
  /** A request is marked the same at each attempt. */
  readonly #judged = new WeakMap<ModelRequest, Worth>();
  #newPrefixesInARow = 0;
  #openingsInARow = 0;

  /** `handed` is the request as this model is sent it. One with marks of its own keeps them. */
  mark(request: ModelRequest, handed: ModelRequest, api: Api): ModelRequest {
    if (!isLongEnough(handed)) return handed;
    // A mark on the whole request counts only through the API that it was written for.
    const given = cacheMarksOf({ ...handed, vendorFields: { anthropic: handed.vendorFields?.[api] } });
    const messages = [...handed.messages];
    let { tools } = handed;
    if (given.length === 0) {
      const firstTurn = messages.findIndex((message) => !isSystem(message));
      const worth = this.#judged.get(request) ?? this.#judge(handed, firstTurn);
      this.#judged.set(request, worth);
      if (worth.shared && !markLast(messages, firstTurn, MARK))
        tools &&= tools.with(-1, { ...tools.at(-1)!, cache_control: MARK });
      if (worth.whole) markLast(messages, messages.length, MARK);
    }
    // A mark must not outlive one before it, nor expire before one after it.
    const lifetimes = new Set(given.map(({ ttl = '5m' }) => ttl));
    if (lifetimes.size <= 1) markEarlierTurns(messages, MOST_MARKS - (given.length || 2), given[0]?.ttl);
    return { ...handed, messages, tools };
  }

  #judge({ messages, tools }: ModelRequest, firstTurn: number): Worth {
    if (messages.some(({ role }) => role === 'assistant')) {
      this.#openingsInARow = this.#newPrefixesInARow = 0;
      return { shared: true, whole: true };
    }
    const prefix = crc32(JSON.stringify(tools ?? []) + messages.slice(0, firstTurn).map(textOf).join());
    const isNew = !this.#sharedPrefixes.get(prefix);
    this.#sharedPrefixes.set(prefix, true);
    this.#newPrefixesInARow = isNew ? this.#newPrefixesInARow + 1 : 0;
    // A question without tools is seldom followed up.
    const whole = tools !== undefined && ++this.#openingsInARow <= MOST_UNREAD_WRITES;
    return { shared: this.#newPrefixesInARow <= MOST_UNREAD_WRITES, whole };
  }
}

/** Stops as soon as it knows, since a count of the whole prompt would take a pass over it. */
function isLongEnough({ messages, tools }: ModelRequest): boolean {
  let tokens = 0;
  for (const message of messages) {
    tokens += estimatePromptTokens({ messages: [message] });
    if (tokens >= SHORTEST_MARKED_TOKENS) return true;
  }
  return tokens + estimatePromptTokens({ messages: [], tools }) >= SHORTEST_MARKED_TOKENS;
}

/** Other models may have taken many steps since this one was last asked. These marks let it find where it left off. */
function markEarlierTurns(messages: Message[], spare: number, ttl: CacheControl['ttl']): void {
  let blocks = 0;
  for (let index = messages.length - 1; index > 0 && spare > 0; index--) {
    const message = messages[index]!;
    if (blocks >= BLOCKS_BETWEEN_MARKS && (message.role === 'user' || message.role === 'tool')) {
      if (cacheMarksOf({ messages: [message] }).length === 0) markLast(messages, index + 1, { ...MARK, ttl });
      blocks = 0;
      spare--;
    }
    blocks += blockCount(message);
  }
}

function blockCount(message: Message): number {
  const parts = Array.isArray(message.content) && message.role !== 'tool' ? message.content.length : 1;
  return message.role === 'assistant' ? parts + (message.tool_calls?.length ?? 0) + (message.native ? 1 : 0) : parts;
}

function isBlank(part: ContentPart): boolean {
  return part.type === 'text' && part.text === '';
}

/** Marks the last block before `end`. Returns whether there was one. */
function markLast(messages: Message[], end: number, cache_control: CacheControl): boolean {
  for (let index = end - 1; index >= 0; index--) {
    const message = messages[index]!;
    const parts = filledPartsOf(message);
    if (message.role === 'tool') messages[index] = { ...message, cache_control };
    else if (parts.length === 0 || message.role === 'assistant' || isBlank(parts.at(-1)!)) continue;
    else messages[index] = { ...message, content: parts.with(-1, { ...parts.at(-1)!, cache_control }) } as Message;
    return true;
  }
  return false;
}
