// Clients drop or mangle the parts of a turn that only its vendor can read, and never say which vendor that was.
// The gateway remembers those parts with their origin, and puts them back when the turn returns.
import { createHash, hash } from 'node:crypto';
import {
  messageOf,
  textOf,
  type Answer,
  type AssistantMessage,
  type Message,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import type { Memory } from './stores.ts';

interface Remembered {
  native: NativeTurn;
  /** A digest of all that came before, where the vendor binds its blocks to that. */
  prefix?: string;
}

export async function rememberNativeTurn(request: ModelRequest, answer: Answer, memory: Memory): Promise<void> {
  const { native } = answer;
  if (!native) return;
  const prefix = native.api === 'anthropic' ? prefixDigests(request).at(-1) : undefined;
  const remembered: Remembered = { native, prefix };
  await memory.set(keyOf(messageOf(answer), request.messages.at(-1)), JSON.stringify(remembered));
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
  let prefixes: string[] | undefined;
  turns.forEach(({ message, index }, turn) => {
    if (found[turn] === undefined) {
      if (message.native) messages[index] = { ...message, native: { ...message.native, model: presumedModelId } };
      return;
    }
    const { native, prefix } = JSON.parse(found[turn]) as Remembered;
    const wanted = message.native !== undefined || prefix === undefined;
    // After an edit of the history, a bound block that the client left out would only get the request rejected.
    if (wanted || prefix === (prefixes ??= prefixDigests(request))[index]) messages[index] = { ...message, native };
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

/** A digest of what precedes each message, and lastly one of the whole request. */
function prefixDigests({ messages, tools = [] }: ModelRequest): string[] {
  const running = createHash('sha256').update(JSON.stringify(tools.map((tool) => tool.function)));
  const digest = (): string => running.copy().digest('base64url');
  const digests = [digest()];
  for (const message of messages) {
    running.update(`${essenceOf(message)}\0`);
    digests.push(digest());
  }
  return digests;
}
