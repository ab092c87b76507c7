// Claude caches a prompt only up to the places that are marked. Other vendors cache every long prompt.
import {
  cacheMarksOf,
  estimatePromptTokens,
  type CacheControl,
  type ContentPart,
  type Message,
  type ModelRequest,
} from '@daa/spec';
import { filledPartsOf, isSystem } from './history.ts';

const MARK: CacheControl = { type: 'ephemeral' };
const MOST_MARKS = 4;
/** Half the shortest prefix that is cached, since the count is an estimate. A mark on a shorter one costs nothing. */
const SHORTEST_MARKED_TOKENS = 512;
/** Claude looks for an earlier entry at most 20 blocks before each mark. */
const BLOCKS_BETWEEN_MARKS = 16;

export function isClaude(modelId: string): boolean {
  return /claude|^anthropic\//i.test(modelId);
}

/**
 * Marks the tools and system prompt, which other conversations share, and the end, which the next turn reads.
 * A request with marks of its own keeps them.
 */
export function withCacheMarks(request: ModelRequest): ModelRequest {
  if (estimatePromptTokens(request) < SHORTEST_MARKED_TOKENS) return request;
  const given = cacheMarksOf(request);
  const messages = [...request.messages];
  let { tools } = request;
  if (given.length === 0) {
    const firstTurn = messages.findIndex((message) => !isSystem(message));
    if (!markLast(messages, firstTurn, MARK) && tools)
      tools = tools.with(-1, { ...tools.at(-1)!, cache_control: MARK });
    // A write costs a quarter more than plain input, which a question that nothing follows would never earn back.
    if (!tools && !messages.some(({ role }) => role === 'assistant')) return { ...request, messages };
    markLast(messages, messages.length, MARK);
  }
  // A mark must not outlive one before it, nor expire before one after it.
  const lifetimes = new Set(given.map(({ ttl = '5m' }) => ttl));
  if (lifetimes.size <= 1) markEarlierTurns(messages, MOST_MARKS - (given.length || 2), given[0]?.ttl);
  return { ...request, messages, tools };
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
