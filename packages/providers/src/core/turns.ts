// For APIs that take one system prompt, and then turns of two roles that alternate.
import { parseArguments, type Message, type MessageToolCall } from '@daa/spec';
import { isRecord } from './adapter.ts';

export interface Turn<Block> {
  isModels: boolean;
  blocks: Block[];
}

const OPENING = 'Continue.';

/**
 * Splits off the system messages at the start, and joins neighbours of one side. A later system message stays where it
 * is, on the user's side, because moving it would change the cached prefix.
 */
export function alternate<Block>(
  messages: readonly Message[],
  blocksOf: (message: Message) => Block[],
): { system: Block[]; turns: Turn<Block>[] } {
  const system: Block[] = [];
  const turns: Turn<Block>[] = [];
  for (const message of messages) {
    const blocks = blocksOf(message);
    const isModels = message.role === 'assistant';
    const last = turns.at(-1);
    if (!last && (message.role === 'system' || message.role === 'developer')) system.push(...blocks);
    else if (last?.isModels === isModels) last.blocks.push(...blocks);
    else if (blocks.length > 0) turns.push({ isModels, blocks });
  }
  if (turns[0]?.isModels !== false)
    turns.unshift({ isModels: false, blocks: blocksOf({ role: 'user', content: OPENING }) });
  return { system, turns };
}

/** These APIs demand an object, even of a call whose arguments another model garbled. */
export function argumentsObject(call: MessageToolCall): Record<string, unknown> {
  const parsed = parseArguments(call.function.arguments);
  return isRecord(parsed) ? parsed : { arguments: call.function.arguments };
}
