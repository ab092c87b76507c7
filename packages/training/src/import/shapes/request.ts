import { InputError, type Message, type ModelRequest } from '@daa/spec';
import { asText, Fields, isObject, listOf, unpacked, type Json } from '../../rows/fields.ts';
import { PARTIAL } from '../log-format.ts';
import { readBody } from './bodies.ts';
import { chatMessagesOf, isMessage } from './dialects.ts';
import { firstOf, settingsFrom } from './settings.ts';

const REDACTED = /^(redacted-by-litellm|<?\[?redacted\]?>?)$|litellm_truncated|@@@langfuseMedia:/i;

function isResponsesItem(value: unknown): boolean {
  return (
    isObject(value) && !('role' in value) && /^(reasoning|(?!tool_call$)\w+_call(_output)?)$/.test(asText(value.type))
  );
}

/** Whether a value is a conversation, and not text or data that happens to be a list. */
export function isConversation(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.flat().some((item) => isMessage(item) || isResponsesItem(item));
}

/** Reads a list of messages in the shape of any vendor, framework or tracer. */
export function messagesFrom(given: readonly unknown[]): Message[] {
  // LangChain logs a batch of conversations, which nearly always has one.
  const list = given.length === 1 && Array.isArray(given[0]) ? (given[0] as unknown[]) : given;
  if (list.length === 0) return [];
  if (list.some(isResponsesItem)) return [...readBody('responses', { input: list }).messages];
  const isAnthropic =
    list.every(
      (message) => isObject(message) && /^(user|assistant|system)$/.test(asText(message.role)) && !message.tool_calls,
    ) &&
    list.some((message) =>
      blockTypesOf(message as Json).some((type) => /^(tool_use|tool_result|document)$/.test(type)),
    );
  if (isAnthropic) {
    const messages = (list as Json[]).map(({ role, content }) => ({ role, content }));
    return [...readBody('messages', { messages }).messages];
  }
  return [...readBody('chat', { messages: chatMessagesOf(list) }).messages];
}

function blockTypesOf({ content }: Json): string[] {
  return Array.isArray(content) ? content.map((block) => (isObject(block) ? asText(block.type) : '')) : [];
}

/**
 * Reads a logged request: text, messages, or a request's body. `parameters` are where the log keeps its settings.
 * Only known settings are taken, since tracers also log keys and headers among them.
 */
export function requestFrom(input: unknown, ...parameters: Fields[]): ModelRequest {
  const value = unpacked(input);
  const body = new Fields(isMessage(value) ? {} : value);
  const turns =
    isObject(value) && !isMessage(value) ? turnsOf(body) : isMessage(value) || isConversation(value) ? value : input;
  const list = typeof turns === 'string' ? [{ role: 'user', content: turns }] : [turns ?? []].flat();
  if (!isConversation(list) || turns === '')
    throw new InputError(
      isEmpty(value) ? 'the prompt was not logged' : 'its input is not a prompt or a list of messages',
    );

  // Langfuse's LangChain handler logs each tool's definition as a message.
  const isDefinition = (item: unknown): boolean =>
    isObject(item) &&
    item.role === 'tool' &&
    !item.tool_call_id &&
    isObject(item.content) &&
    new Fields(item.content).has('function', 'input_schema');
  const sources = [body, body.object('config', 'generationConfig'), ...parameters];
  const settings = settingsFrom([
    ...sources,
    new Fields({ tools: list.filter(isDefinition).map((item) => (item as Json).content) }),
  ]);
  const conversation = messagesFrom(list.filter((item) => !isDefinition(item)));
  const system = firstOf(sources, ['system', 'instructions', 'system_instructions', 'system_instruction']);
  const messages = [
    ...(system !== undefined && conversation[0]?.role !== 'system' ? systemFrom(system) : []),
    ...conversation,
  ];
  checkWhole(messages);
  return { ...settings, messages };
}

function turnsOf(body: Fields): unknown {
  const turns = body.get('messages', 'input', 'contents', 'prompt', 'prompts');
  if (Array.isArray(turns) && turns.length === 1 && typeof turns[0] === 'string') return turns[0];
  return isConversation(unpacked(turns)) ? unpacked(turns) : turns;
}

function isEmpty(value: unknown): boolean {
  return /^(|\{\}|\[\])$/.test(asText(value));
}

export function systemFrom(value: unknown): Message[] {
  const parts = listOf(isObject(value) ? value.parts : value);
  const isParts =
    parts.length > 0 && (typeof value !== 'string' || parts.every((part) => isObject(part) && part.type === 'text'));
  return messagesFrom([{ role: 'system', content: isParts ? parts : asText(value) }]);
}

/** A request that differs from the one that was answered would make the comparison unfair. */
export function checkWhole(messages: readonly Message[]): void {
  const calls = new Set<string>();
  for (const message of messages) {
    if (message.role === 'assistant') for (const { id } of message.tool_calls ?? []) calls.add(id);
    if (message.role === 'tool' && !calls.has(message.tool_call_id)) throw new InputError(PARTIAL);
    const texts =
      typeof message.content === 'string'
        ? [message.content]
        : (message.content ?? []).map((part) => (part.type === 'text' ? part.text : part.image_url.url));
    if (texts.some((text) => REDACTED.test(text))) throw new InputError('the log has hidden or cut part of the prompt');
  }
}
