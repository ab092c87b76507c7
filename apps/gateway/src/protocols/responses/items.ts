import type { AssistantMessage, ContentPart, Message, TextPart } from '@daa/spec';
import { z } from 'zod';
import { fields, naming, only, opaque, optionalText, present } from '../fields.ts';
import { imageDetail } from '../openai.ts';
import { flatName, wrapInput } from './tools.ts';

const textPart = fields({
  type: z.enum(['input_text', 'output_text']),
  text: z.string(),
  annotations: opaque,
  logprobs: opaque,
  parsed: opaque,
});
const refusalPart = fields({ type: z.literal('refusal'), refusal: z.string() });
const imagePart = fields({ type: z.literal('input_image'), image_url: z.string(), detail: imageDetail });
const content = z.union([
  z.string(),
  z.array(z.discriminatedUnion('type', [textPart, refusalPart, imagePart], naming('type'))),
]);

const echoed = { id: opaque, status: opaque, internal_chat_message_metadata_passthrough: opaque };

const message = fields({
  type: z.literal('message').optional(),
  role: z.enum(['system', 'developer', 'user', 'assistant']),
  content,
  phase: opaque,
  ...echoed,
}).refine(
  ({ role, content: parts }) =>
    role === 'user' || typeof parts === 'string' || parts.every(({ type }) => type !== 'input_image'),
  {
    path: ['content'],
    error: 'may hold images only in a user message',
  },
);

const callFields = {
  call_id: z.string(),
  name: z.string(),
  namespace: optionalText,
  caller: fields({ type: only('direct') }).nullish(),
  ...echoed,
};

export const inputItem = z.discriminatedUnion(
  'type',
  [
    message,
    fields({ type: z.literal('function_call'), arguments: z.string(), parsed_arguments: opaque, ...callFields }),
    fields({ type: z.literal('custom_tool_call'), input: z.string(), ...callFields }),
    fields({
      type: z.enum(['function_call_output', 'custom_tool_call_output']),
      output: content,
      ...callFields,
      name: opaque,
    }),
    z.looseObject({ type: z.literal('reasoning') }),
    fields({ type: z.literal('item_reference'), id: z.string() }),
  ],
  naming('type'),
);

/** An item that stands for itself. */
export type Item = Exclude<z.output<typeof inputItem>, { type: 'item_reference' }>;

/** The items that a model wrote in a row are one turn. */
export function messagesOf(items: readonly Item[]): Message[] {
  const messages: Message[] = [];
  const turn = (): AssistantMessage => {
    if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', content: null });
    return messages.at(-1) as AssistantMessage;
  };
  for (const item of items) {
    if (item.type === 'reasoning') {
      (turn().native ??= { api: 'openai-responses', blocks: [] }).blocks.push(item);
    } else if (item.type === 'function_call' || item.type === 'custom_tool_call') {
      const input = item.type === 'function_call' ? item.arguments : wrapInput(item.input);
      const call = { name: flatName(item.name, item.namespace), arguments: input };
      (turn().tool_calls ??= []).push({ id: item.call_id, type: 'function', function: call });
    } else if (isToolOutput(item)) {
      messages.push({ role: 'tool', tool_call_id: item.call_id, content: contentOf(item.output) });
    } else if (item.role === 'assistant') {
      const parts = (turn().content ??= []) as TextPart[];
      for (const part of partsOf(item.content)) parts.push(part as TextPart);
    } else {
      messages.push({ role: item.role, content: contentOf(item.content) } as Message);
    }
  }
  return messages;
}

function isToolOutput(item: Item): item is Extract<Item, { output: unknown }> {
  return item.type === 'function_call_output' || item.type === 'custom_tool_call_output';
}

function contentOf(given: z.output<typeof content>): string | ContentPart[] {
  return typeof given === 'string' ? given : partsOf(given);
}

function partsOf(given: z.output<typeof content>): ContentPart[] {
  if (typeof given === 'string') return [{ type: 'text', text: given }];
  return given.map((part) => {
    if (part.type === 'input_image')
      return { type: 'image_url', image_url: present({ url: part.image_url, detail: part.detail }) };
    return { type: 'text', text: part.type === 'refusal' ? part.refusal : part.text };
  });
}
