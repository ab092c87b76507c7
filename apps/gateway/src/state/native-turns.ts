// Clients drop or mangle the parts of a turn that only its vendor can read, and never say which vendor that was.
// The gateway remembers those parts with their origin, and puts them back when the turn returns.
import { hash } from 'node:crypto';
import {
  messageOf,
  textOf,
  type Answer,
  type AssistantMessage,
  type Message,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import { relayed } from '../protocols/protocol.ts';
import type { Memory } from './stores.ts';

export async function rememberNativeTurn(request: ModelRequest, answer: Answer, memory: Memory): Promise<void> {
  const native = answer.native ?? disownedTurn(request, answer);
  if (native) await memory.set(keyOf(turnAsSent(answer), request.messages.at(-1)), JSON.stringify(native));
}

/** A review's thinking reaches the client, but is bound to a prompt that is not in the history. No model may get it back. */
function disownedTurn({ source }: ModelRequest, answer: Answer): NativeTurn | undefined {
  const blocks = relayed(answer, 'block');
  return source && blocks.length > 0 ? { api: source.api, model: '', blocks } : undefined;
}

/** A client of the vendor's own API is given each block of text apart, and sends them back so. */
function turnAsSent(answer: Answer): AssistantMessage {
  if (!answer.deltas) return messageOf(answer);
  const texts = [''];
  for (const delta of answer.deltas) {
    if (delta.type === 'text') texts[texts.length - 1] += delta.text;
    else if (delta.type === 'vendor' && delta.kind === 'text-start') texts.push('');
  }
  return { ...messageOf(answer), content: texts.filter(Boolean).join('\n') };
}

/** Blocks that the client sent and the gateway does not know are offered to `presumedModelId` alone. */
export async function restoreNativeTurns(
  request: ModelRequest,
  memory: Memory,
  presumedModelId: string,
): Promise<ModelRequest> {
  const turns = request.messages.flatMap((message, index) =>
    message.role === 'assistant' ? [{ message, index }] : [],
  );
  if (turns.length === 0) return request;
  const keys = memory.isEmpty() ? [] : turns.map(({ message, index }) => keyOf(message, request.messages[index - 1]));
  // A turn that cannot be looked up is treated like one that was made elsewhere.
  const found = await memory.get(keys).catch(() => []);
  const messages = [...request.messages];
  turns.forEach(({ message, index }, turn) => {
    const remembered = found[turn];
    if (remembered) messages[index] = { ...message, native: JSON.parse(remembered) as NativeTurn };
    else if (message.native) messages[index] = { ...message, native: { ...message.native, model: presumedModelId } };
  });
  return { ...request, messages };
}

/** Some servers number their calls from 0 in every turn, so the message before is part of the key. */
function keyOf(turn: AssistantMessage, before: Message | undefined): string {
  return `turn:${hash('sha256', `${before && essenceOf(before)}\0${essenceOf(turn)}`, 'base64url')}`;
}

/** What stays the same when a client stores a message and sends it again. */
function essenceOf(message: Message): string {
  const calls =
    message.role === 'assistant' ? message.tool_calls?.map((call) => `${call.id} ${call.function.name}`) : undefined;
  return `${message.role}\0${calls?.join() ?? ''}\0${textOf(message).trim()}`;
}
