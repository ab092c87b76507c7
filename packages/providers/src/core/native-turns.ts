import type { Answer, AssistantMessage, NativeTurn } from '@daa/spec';
import { LRUCache } from 'lru-cache';

/** Google's documented stand-in, for a call that this model did not make. */
export const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';

/** Whether the turn came from this model on this server. A turn that a client supplied names neither. */
export function isOwnTurn(turn: NativeTurn, endpoint: string, model: string): boolean {
  return (turn.endpoint ?? endpoint) === endpoint && (turn.model ?? model) === model;
}

/** Whether a block is a model's reasoning, which is signed or encrypted for that model alone. */
export function isThinking(block: unknown): boolean {
  const { type } = block as { type?: unknown };
  return type === 'thinking' || type === 'redacted_thinking' || type === 'reasoning';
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
  const [written, now] = [joined(nativeTexts), joined(texts)];
  // Blocks of text are joined with line breaks on their way through other APIs.
  const isEdited = written !== now && written.replaceAll('\n', '') !== now.replaceAll('\n', '');
  if (isEdited || nativeCalls.length !== calls.length)
    return [...native.filter((block) => !isText(block) && !reader.isCall(block)), ...texts, ...calls];

  const current = new Map(nativeCalls.map((block, index) => [block, calls[index]]));
  if (nativeTexts.length === texts.length) nativeTexts.forEach((block, index) => current.set(block, texts[index]));
  return native.map((block) => {
    const update = current.get(block);
    return update ? reader.update(block, update) : block;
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
