import type { Answer, AssistantMessage, NativeTurn } from '@daa/spec';
import { LRUCache } from 'lru-cache';

/** Whether the turn came from this model on this server. A turn that a client supplied names neither. */
export function isOwnTurn(turn: NativeTurn, api: NativeTurn['api'], endpoint: string, model: string): boolean {
  return turn.api === api && (turn.endpoint ?? endpoint) === endpoint && (turn.model ?? model) === model;
}

export interface BlockReader<Block> {
  /** The answer text in a block, or undefined for a block of another kind. */
  textIn(block: Block): string | undefined;
  isCall(block: Block): boolean;
  /** A native block, with what the history now says of it. */
  update(native: Block, current: Block): Block;
}

/**
 * Rebuilds a turn from its native blocks and from what the message says now. Blocks that only the vendor can read stay
 * as they were. The original order stands unless the message was edited, or the native turn holds only such blocks.
 */
export function weave<Block>(
  turn: NativeTurn | undefined,
  texts: Block[],
  calls: Block[],
  reader: BlockReader<Block>,
): Block[] {
  if (!turn) return [...texts, ...calls];
  const native = turn.blocks as Block[];
  const isText = (block: Block): boolean => reader.textIn(block) !== undefined;
  const joined = (blocks: Block[]): string => blocks.map((block) => reader.textIn(block)).join('');
  const nativeTexts = native.filter(isText);
  const nativeCalls = native.filter((block) => reader.isCall(block));
  if (joined(nativeTexts) !== joined(texts) || nativeCalls.length !== calls.length)
    return [...native.filter((block) => !isText(block) && !reader.isCall(block)), ...texts, ...calls];

  const current = new Map(nativeCalls.map((block, index) => [block, calls[index]]));
  if (nativeTexts.length === texts.length) nativeTexts.forEach((block, index) => current.set(block, texts[index]));
  return native.map((block) => {
    const now = current.get(block);
    return now ? reader.update(block, now) : block;
  });
}

const REMEMBERED_CHARACTERS = 8_000_000;
const REMEMBERED_MS = 3_600_000;
/** A shorter id, such as `call_0`, may turn up in someone else's conversation. */
const SHORTEST_UNIQUE_ID = 20;

/** Keeps the native turns of recent tool calls, for clients whose protocol has no place to send them back. */
export class TurnMemory {
  readonly #turns = new LRUCache<string, NativeTurn>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (turn) => JSON.stringify(turn).length,
    ttl: REMEMBERED_MS,
    updateAgeOnGet: true,
  });

  remember({ native, toolCalls: [call] }: Answer): void {
    if (native && call && call.id.length >= SHORTEST_UNIQUE_ID) this.#turns.set(call.id, native);
  }

  recall({ tool_calls: calls }: AssistantMessage): NativeTurn | undefined {
    return calls?.[0] && this.#turns.get(calls[0].id);
  }
}
