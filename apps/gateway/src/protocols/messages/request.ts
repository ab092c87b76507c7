import type { AssistantMessage, ContentPart, Message, MessageToolCall, ModelRequest, TextPart, Tool } from '@daa/spec';
import { z } from 'zod';
import {
  cacheControl,
  fields,
  flag,
  jsonObject,
  naming,
  only,
  opaque,
  optionalText,
  pick,
  present,
  sampling,
  tokenLimit,
  unlessEmpty,
} from '../fields.ts';

const textBlock = fields({
  type: z.literal('text'),
  text: z.string(),
  cache_control: cacheControl,
  citations: opaque,
  parsed_output: opaque,
});
const imageBlock = fields({
  type: z.literal('image'),
  source: z.discriminatedUnion(
    'type',
    [
      fields({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
      fields({ type: z.literal('url'), url: z.string() }),
    ],
    naming('type'),
  ),
  cache_control: cacheControl,
});
const toolUse = fields({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: jsonObject,
  caller: fields({ type: only('direct') }).nullish(),
  cache_control: cacheControl,
});
const toolResult = fields({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: blocksOf([textBlock, imageBlock]).nullish(),
  is_error: flag,
  cache_control: cacheControl,
});
const thinking = z.looseObject({ type: z.enum(['thinking', 'redacted_thinking']) });

type Kinds = readonly [z.ZodObject, ...z.ZodObject[]];

function blocksOf<const Given extends Kinds>(
  kinds: Given,
): z.ZodUnion<readonly [z.ZodString, z.ZodArray<z.ZodDiscriminatedUnion<Given>>]> {
  return z.union([z.string(), z.array(z.discriminatedUnion('type', kinds, naming('type')))]);
}

const systemContent = blocksOf([textBlock]);
const userContent = blocksOf([textBlock, imageBlock, toolResult]);
const assistantContent = blocksOf([textBlock, toolUse, thinking]);

const message = z.discriminatedUnion(
  'role',
  [
    fields({ role: z.literal('system'), content: systemContent }),
    fields({ role: z.literal('user'), content: userContent }),
    fields({ role: z.literal('assistant'), content: assistantContent }),
  ],
  naming('role'),
);

const tool = fields({
  type: only('custom'),
  name: z.string().min(1),
  description: optionalText,
  input_schema: jsonObject,
  input_examples: z.array(jsonObject).nullish(),
  strict: flag,
  cache_control: cacheControl,
  // Arguments are always streamed as they come.
  eager_input_streaming: flag,
  defer_loading: only(false),
});

const outputFormat = fields({ type: z.literal('json_schema'), schema: jsonObject }).nullish();

const vendorFields = {
  metadata: opaque,
  thinking: opaque,
  top_k: opaque,
  cache_control: cacheControl,
  context_management: opaque,
  service_tier: only('auto', 'standard_only'),
};

export const messagesRequest = fields({
  model: z.string(),
  messages: z.array(message).min(1, 'is empty'),
  max_tokens: tokenLimit,
  system: systemContent.nullish(),
  stream: flag,
  tools: z.array(tool).nullish(),
  tool_choice: z
    .discriminatedUnion(
      'type',
      [
        fields({ type: z.enum(['auto', 'any', 'none']), disable_parallel_tool_use: flag }),
        fields({ type: z.literal('tool'), name: z.string(), disable_parallel_tool_use: flag }),
      ],
      naming('type'),
    )
    .nullish(),
  stop_sequences: z.array(z.string()).nullish(),
  output_config: fields({ effort: optionalText, format: outputFormat }).nullish(),
  output_format: outputFormat,
  // The fast mode has another price, which would make the bill wrong.
  speed: only('standard'),
  ...sampling,
  ...vendorFields,
});

export const countRequest = messagesRequest.partial({ max_tokens: true });

export function modelRequestOf(body: z.output<typeof countRequest>, betas: string[] = []): ModelRequest {
  const { tool_choice: choice, system } = body;
  const format = body.output_config?.format ?? body.output_format;
  const vendor = betas.length > 0 ? { ...pick(body, vendorFields), betas } : pick(body, vendorFields);
  return present({
    messages: [...(system?.length ? [systemOf(system)] : []), ...body.messages.flatMap(messagesOf)],
    tools: unlessEmpty(body.tools)?.map(toolOf),
    toolChoice: choice?.type === 'tool' ? { name: choice.name } : choice?.type === 'any' ? 'required' : choice?.type,
    parallelToolCalls: choice?.disable_parallel_tool_use ? false : undefined,
    responseFormat: format && { schema: format.schema },
    maxOutputTokens: body.max_tokens,
    temperature: body.temperature,
    topP: body.top_p,
    stop: unlessEmpty(body.stop_sequences),
    reasoningEffort: body.output_config?.effort,
    vendorFields: vendor && { anthropic: vendor },
  });
}

function toolOf(given: z.output<typeof tool>): Tool {
  const { name, input_schema, input_examples: examples, strict, cache_control } = given;
  const description = examples?.length
    ? `${given.description ?? ''}\n\nExample inputs: ${JSON.stringify(examples)}`
    : given.description;
  return present({
    type: 'function',
    function: present({ name, description, parameters: input_schema, strict }),
    cache_control,
  });
}

function messagesOf(given: z.output<typeof message>): Message[] {
  if (given.role === 'system') return [systemOf(given.content)];
  return given.role === 'user' ? userMessagesOf(given.content) : [assistantOf(given.content)];
}

function systemOf(content: z.output<typeof systemContent>): Message {
  return { role: 'system', content: typeof content === 'string' ? content : content.map(textPartOf) };
}

/** Each tool result is a message of its own, and what the user adds follows them. */
function userMessagesOf(content: z.output<typeof userContent>): Message[] {
  if (typeof content === 'string') return [{ role: 'user', content }];
  const results = content.filter((block) => block.type === 'tool_result').map(toolMessageOf);
  const parts = content.filter((block) => block.type !== 'tool_result').map(partOf);
  return parts.length === 0 && results.length > 0 ? results : [...results, { role: 'user', content: parts }];
}

function toolMessageOf({ tool_use_id, content, is_error, cache_control }: z.output<typeof toolResult>): Message {
  const parts = Array.isArray(content) ? content.map(partOf) : (content ?? '');
  return present({ role: 'tool', tool_call_id: tool_use_id, content: parts, is_error, cache_control });
}

function assistantOf(content: z.output<typeof assistantContent>): AssistantMessage {
  if (typeof content === 'string') return { role: 'assistant', content };
  const texts: TextPart[] = [];
  const calls: MessageToolCall[] = [];
  const blocks: unknown[] = [];
  for (const block of content) {
    if (block.type === 'text') texts.push(textPartOf(block));
    else if (block.type === 'tool_use') calls.push(toolCallOf(block));
    else blocks.push(block);
  }
  const turn: AssistantMessage = { role: 'assistant', content: unlessEmpty(texts) ?? null };
  if (calls.length > 0) turn.tool_calls = calls;
  if (blocks.length > 0) turn.native = { api: 'anthropic', blocks };
  return turn;
}

function toolCallOf({ id, name, input, cache_control }: z.output<typeof toolUse>): MessageToolCall {
  return present({ id, type: 'function', function: { name, arguments: JSON.stringify(input) }, cache_control });
}

function textPartOf({ text, cache_control }: z.output<typeof textBlock>): TextPart {
  return present({ type: 'text', text, cache_control });
}

function partOf(block: z.output<typeof textBlock | typeof imageBlock>): ContentPart {
  if (block.type === 'text') return textPartOf(block);
  const { source, cache_control } = block;
  const url = source.type === 'url' ? source.url : `data:${source.media_type};base64,${source.data}`;
  return present({ type: 'image_url', image_url: { url }, cache_control });
}
