// For APIs that take one system prompt, and then turns of two roles that alternate.
import { isSystem, parseArguments, type Message, type MessageToolCall } from '@daa/spec';
import { isRecord } from './json.ts';
import { CONTINUE } from './order.ts';

export interface Turn<Block> {
  role: 'user' | 'assistant' | 'system';
  blocks: Block[];
  /** The last message in it. */
  message: Message;
}

/**
 * Splits off the system messages at the start, and joins neighbours of one side. A later system message stays where it
 * is, because moving it would change the cached prefix. It is on the user's side, unless the API `keepsSystem` turns.
 */
export function alternate<Block>(
  messages: readonly Message[],
  blocksOf: (message: Message) => Block[],
  keepsSystem = false,
): { system: Block[]; turns: Turn<Block>[] } {
  const system: Block[] = [];
  const turns: Turn<Block>[] = [];
  for (const message of messages) {
    const blocks = blocksOf(message);
    const role = message.role === 'assistant' ? 'assistant' : keepsSystem && isSystem(message) ? 'system' : 'user';
    const last = turns.at(-1);
    if (!last && isSystem(message)) system.push(...blocks);
    else if (last?.role === role && role !== 'system') Object.assign(last, { message }).blocks.push(...blocks);
    else if (blocks.length > 0 || (role === 'system' && message.vendorFields)) turns.push({ role, blocks, message });
  }
  const opening: Message = { role: 'user', content: CONTINUE };
  if (turns[0]?.role !== 'user') turns.unshift({ role: 'user', blocks: blocksOf(opening), message: opening });
  return { system, turns };
}

/** These APIs demand an object, even of a call whose arguments another model garbled. */
export function argumentsObject(call: MessageToolCall): Record<string, unknown> {
  const parsed = parseArguments(call.function.arguments);
  return isRecord(parsed) ? parsed : { arguments: call.function.arguments };
}
