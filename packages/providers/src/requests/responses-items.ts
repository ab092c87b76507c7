import type { AssistantMessage, ContentPart, Message, MessageToolCall, TextPart } from '@daa/spec';
import { z } from 'zod';
import type { Json } from '../core/json.ts';
import type { Carrier } from './carrier.ts';
import { ignored, imageDetail, kinds, optionalText, present, textOr } from './fields.ts';
import { declaredTool, flatName, wrapInput, type Toolbox } from './responses-tools.ts';

const textPart = z.looseObject({
  type: z.enum(['input_text', 'output_text']),
  text: z.string(),
  annotations: ignored,
  logprobs: ignored,
  parsed: ignored,
});
const refusalPart = z.object({ type: z.literal('refusal'), refusal: z.string() });
const imagePart = z.looseObject({ type: z.literal('input_image'), image_url: z.string(), detail: imageDetail });
const content = textOr(kinds('type', [textPart, refusalPart, imagePart], ({ file_id: stored }) => stored));

const echoed = { id: ignored, status: ignored, internal_chat_message_metadata_passthrough: ignored };
const message = z.looseObject({
  type: z.literal('message').optional(),
  role: z.enum(['system', 'developer', 'user', 'assistant']),
  content,
  phase: ignored,
  ...echoed,
});
const callFields = { call_id: z.string(), name: z.string(), namespace: optionalText, ...echoed };
const functionCall = z.looseObject({
  type: z.literal('function_call'),
  arguments: z.string(),
  parsed_arguments: ignored,
  ...callFields,
});
const customCall = z.looseObject({ type: z.literal('custom_tool_call'), input: z.string(), ...callFields });
const callOutput = z.looseObject({
  type: z.enum(['function_call_output', 'custom_tool_call_output']),
  output: content,
  ...callFields,
  name: ignored,
});
const addedTools = z.object({ type: z.literal('additional_tools'), tools: z.array(declaredTool) });

export const inputItem = kinds('type', [message, functionCall, customCall, callOutput, addedTools]);

type Item = z.output<typeof inputItem>;

const WRITTEN_BY_MODEL = /_call$|^(reasoning|program|mcp_list_tools|mcp_approval_request)$/;
/** What came of these is in the turn's text. */
const LEADS_TO_TEXT = /^(reasoning|web_search_call)$/;
/** These tune the model or keep its time, and other models answer as well without them. */
const OPTIONAL_ITEM = /^(configuration_update|reasoning_deadline|current_time_reminder)$/;

/** The items that a model wrote in a row are one turn. */
export function messagesOf(items: readonly Item[], toolbox: Toolbox, carrier: Carrier): Message[] {
  const messages: Message[] = [];
  let written: Json[] = [];
  /** Adds an item to the turn. The turn keeps its items once there is one that its text and calls cannot rebuild. */
  const turnWith = (item: Json, isNative: unknown): AssistantMessage => {
    if (messages.at(-1)?.role !== 'assistant') {
      messages.push({ role: 'assistant', content: null });
      written = [];
    }
    const turn = messages.at(-1) as AssistantMessage;
    written.push(item);
    if (isNative) turn.native = { api: 'openai-responses', blocks: written };
    return turn;
  };
  for (const item of items) {
    switch (item.type) {
      case 'additional_tools':
        break;
      case 'other':
        if (!WRITTEN_BY_MODEL.test(item.kind))
          messages.push(carrier.item(item.kind, item.block, OPTIONAL_ITEM.test(item.kind)));
        else {
          turnWith(withoutBareId(item.block), true);
          if (!LEADS_TO_TEXT.test(item.kind)) carrier.require(item.kind);
        }
        break;
      case 'function_call':
      case 'custom_tool_call':
        (turnWith({ type: 'function_call' }, false).tool_calls ??= []).push(callOf(item, toolbox, carrier));
        break;
      case 'function_call_output':
      case 'custom_tool_call_output': {
        const vendorFields = carrier.restOf(item, callOutput, true);
        messages.push(
          present({ role: 'tool', tool_call_id: item.call_id, content: contentOf(item.output, carrier), vendorFields }),
        );
        break;
      }
      default: {
        const { role, phase } = item;
        const parts = contentOf(item.content, carrier, role);
        const vendorFields = carrier.restOf(item, message, role === 'assistant');
        if (role !== 'assistant') {
          messages.push(present({ role, content: parts, vendorFields }) as Message);
          break;
        }
        const texts = typeof parts === 'string' ? [{ type: 'text' as const, text: parts }] : (parts as TextPart[]);
        const turn = turnWith(present({ role, content: texts.map(({ text }) => text).join(''), phase }), phase);
        for (const text of texts) ((turn.content ??= []) as TextPart[]).push(text);
      }
    }
  }
  return messages;
}

/** An id without the reasoning itself would have the vendor look up what someone stored under it. */
function withoutBareId(item: Json): Json {
  return item.type === 'reasoning' && !item.encrypted_content ? { ...item, id: undefined } : item;
}

function callOf(
  item: z.output<typeof functionCall | typeof customCall>,
  toolbox: Toolbox,
  carrier: Carrier,
): MessageToolCall {
  const isFunction = item.type === 'function_call';
  const name = flatName(item.name, item.namespace);
  // A tool that the vendor's own search found is known to it under its namespace.
  const found = item.namespace && !toolbox.has(name) ? { name: item.name, namespace: item.namespace } : undefined;
  return present({
    id: item.call_id,
    type: 'function',
    function: { name, arguments: isFunction ? item.arguments : wrapInput(item.input) },
    vendorFields: carrier.vendorFields(carrier.rest(item, isFunction ? functionCall : customCall, true), found),
  });
}

function contentOf(given: z.output<typeof content>, carrier: Carrier, role = 'user'): string | ContentPart[] {
  if (typeof given === 'string') return given;
  return given.map((part) => {
    if (part.type === 'other') return carrier.part(part.kind, part.block);
    if (part.type === 'refusal') return { type: 'text', text: part.refusal };
    if (part.type !== 'input_image')
      return present({
        type: 'text',
        text: part.text,
        vendorFields: carrier.restOf(part, textPart, role === 'assistant'),
      });
    if (role !== 'user') return carrier.part(part.type, part);
    const image_url = present({ url: part.image_url, detail: part.detail });
    return present({ type: 'image_url', image_url, vendorFields: carrier.restOf(part, imagePart) });
  });
}
