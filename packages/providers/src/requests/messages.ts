import type { AssistantMessage, ContentPart, Message, MessageToolCall, ModelRequest, TextPart, Tool } from '@daa/spec';
import { validate } from '@daa/io';
import { z } from 'zod';
import { isRecord, type Json } from '../core/json.ts';
import { isThinking } from '../core/native-turns.ts';
import { Carrier } from './carrier.ts';
import {
  annotations,
  annotationsOf,
  cacheControl,
  flag,
  ignored,
  jsonObject,
  kinds,
  optionalText,
  present,
  sampling,
  textOr,
  tokenLimit,
  unlessEmpty,
} from './fields.ts';

const marked = { cache_control: cacheControl };
const textBlock = z.looseObject({ type: z.literal('text'), text: z.string(), parsed_output: ignored, ...marked });
const imageSource = z.discriminatedUnion('type', [
  z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
  z.object({ type: z.literal('url'), url: z.string() }),
]);
const imageBlock = z.looseObject({ type: z.literal('image'), source: imageSource, ...marked });
const isStoredImage = ({ type, source }: Json): boolean =>
  type === 'image' && isRecord(source) && source.type !== 'base64' && source.type !== 'url';
const part = kinds('type', [textBlock, imageBlock], isStoredImage);
const toolUse = z.looseObject({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: jsonObject,
  ...marked,
});
const toolResult = z.looseObject({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: textOr(part).nullish(),
  is_error: flag,
  ...marked,
});

const systemContent = textOr(kinds('type', [textBlock]));
const system = z.looseObject({ role: z.literal('system'), content: systemContent.default([]) });
const user = z.looseObject({
  role: z.literal('user'),
  content: textOr(kinds('type', [textBlock, imageBlock, toolResult], isStoredImage)),
});
const assistant = z.looseObject({ role: z.literal('assistant'), content: textOr(kinds('type', [textBlock, toolUse])) });
const message = z.discriminatedUnion('role', [system, user, assistant]);

const customTool = z.looseObject({
  type: z.literal('custom').nullish(),
  name: z.string().min(1),
  description: optionalText,
  input_schema: jsonObject,
  input_examples: z.array(jsonObject).nullish(),
  strict: flag,
  annotations,
  ...marked,
});

const outputFormat = z.object({ type: z.literal('json_schema'), schema: jsonObject }).nullish();
const outputConfig = z.looseObject({ effort: optionalText, format: outputFormat });

const messagesRequest = z.looseObject({
  model: ignored,
  stream: ignored,
  betas: ignored,
  // It names an earlier message by an id that the gateway made up.
  diagnostics: ignored,
  messages: z.array(message).min(1, 'is empty'),
  max_tokens: tokenLimit.nullish(),
  system: systemContent.nullish(),
  tools: z.array(kinds('type', [customTool])).nullish(),
  tool_choice: kinds('type', [
    z.object({ type: z.enum(['auto', 'any', 'none']), disable_parallel_tool_use: flag }),
    z.object({ type: z.literal('tool'), name: z.string(), disable_parallel_tool_use: flag }),
  ]).nullish(),
  stop_sequences: z.array(z.string()).nullish(),
  output_config: outputConfig.nullish(),
  output_format: outputFormat,
  temperature: sampling,
  top_p: sampling,
});

/** Claude Code opens its system prompt with this line, which changes at each request and would spoil every cache. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;

/** Reads the body of a request to Anthropic's Messages. */
export function messagesRequestOf(json: unknown, betas: string[] = []): ModelRequest {
  const body = validate(messagesRequest, json, 'request');
  const carrier = new Carrier('anthropic');
  const choice = body.tool_choice?.type === 'other' ? undefined : body.tool_choice;
  const format = body.output_config?.format ?? body.output_format;
  const instructions: Message[] = body.system?.length
    ? [{ role: 'system', content: systemOf(body.system, carrier) }]
    : [];
  const request: ModelRequest = present({
    messages: [...instructions, ...body.messages.flatMap((given) => messagesOf(given, carrier))],
    tools: unlessEmpty(
      body.tools?.flatMap((tool) =>
        tool.type === 'other' ? carrier.tool(tool.kind, tool.block) : toolOf(tool, carrier),
      ),
    ),
    toolChoice: choice?.type === 'tool' ? { name: choice.name } : choice?.type === 'any' ? 'required' : choice?.type,
    parallelToolCalls: choice?.disable_parallel_tool_use ? false : undefined,
    responseFormat: format && { schema: format.schema },
    maxOutputTokens: body.max_tokens,
    temperature: body.temperature,
    topP: body.top_p,
    stop: unlessEmpty(body.stop_sequences),
    reasoningEffort: body.output_config?.effort,
  });
  if (body.tool_choice?.type === 'other') carrier.require('tool_choice');
  return carrier.finish(request, carrier.rest(body, messagesRequest), {
    output_config: carrier.rest(body.output_config, outputConfig),
    tool_choice: body.tool_choice?.type === 'other' ? body.tool_choice.block : undefined,
    betas: unlessEmpty(betas),
  });
}

function toolOf(given: z.output<typeof customTool>, carrier: Carrier): Tool {
  const { name, input_schema, input_examples: examples, strict, cache_control } = given;
  const description = examples?.length
    ? `${given.description ?? ''}\n\nExample inputs: ${JSON.stringify(examples)}`
    : given.description;
  return present({
    type: 'function',
    function: present({ name, description, parameters: input_schema, strict }),
    annotations: annotationsOf(given.annotations),
    cache_control,
    vendorFields: carrier.restOf(given, customTool),
  });
}

function messagesOf(given: z.output<typeof message>, carrier: Carrier): Message[] {
  const fields = present({ vendorFields: carrier.restOf(given, user, given.role === 'assistant') });
  if (given.role === 'system') return [{ role: 'system', content: systemOf(given.content, carrier), ...fields }];
  if (given.role === 'assistant') return [{ ...assistantOf(given.content, carrier), ...fields }];
  const { content } = given;
  if (typeof content === 'string') return [{ role: 'user', content, ...fields }];
  // Each tool result is a message of its own, and what the user adds follows them.
  const results = content.filter((block) => block.type === 'tool_result').map((block) => resultOf(block, carrier));
  const parts = content.filter((block) => block.type !== 'tool_result').map((block) => partOf(block, carrier));
  return parts.length === 0 && results.length > 0 && !fields.vendorFields
    ? results
    : [...results, { role: 'user', content: parts, ...fields }];
}

function systemOf(content: z.output<typeof systemContent>, carrier: Carrier): string | TextPart[] {
  if (typeof content === 'string' && !BILLING_LINE.test(content)) return content;
  const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
  return blocks.flatMap((block) => {
    const line = block.type === 'text' ? BILLING_LINE.exec(block.text)?.[0] : undefined;
    const whole = partOf(block, carrier) as TextPart;
    if (line === undefined) return whole;
    const billing = carrier.optionalPart('', { type: 'text', text: line });
    return line === whole.text ? billing : [billing, { ...whole, text: whole.text.slice(line.length) }];
  });
}

function resultOf(block: z.output<typeof toolResult>, carrier: Carrier): Message {
  const { tool_use_id: tool_call_id, content, is_error, cache_control } = block;
  const parts = Array.isArray(content) ? content.map((inner) => partOf(inner, carrier)) : (content ?? '');
  const vendorFields = carrier.restOf(block, toolResult);
  return present({ role: 'tool', tool_call_id, content: parts, is_error, cache_control, vendorFields });
}

function assistantOf(content: z.output<typeof assistant>['content'], carrier: Carrier): AssistantMessage {
  if (typeof content === 'string') return { role: 'assistant', content };
  const texts: TextPart[] = [];
  const calls: MessageToolCall[] = [];
  for (const block of content) {
    if (block.type === 'text') texts.push(partOf(block, carrier, true) as TextPart);
    else if (block.type === 'tool_use') calls.push(callOf(block, carrier));
    else if (!isThinking(block.block)) carrier.require(block.kind);
  }
  const turn: AssistantMessage = { role: 'assistant', content: unlessEmpty(texts) ?? null };
  if (calls.length > 0) turn.tool_calls = calls;
  if (texts.length + calls.length === content.length) return turn;
  const blocks = content.map((block) => {
    const { cache_control, parsed_output, ...unmarked } = block.type === 'other' ? block.block : block;
    return unmarked;
  });
  return { ...turn, native: { api: 'anthropic', blocks } };
}

function callOf(block: z.output<typeof toolUse>, carrier: Carrier): MessageToolCall {
  const { id, name, input, cache_control } = block;
  const call = { name, arguments: JSON.stringify(input) };
  return present({
    id,
    type: 'function',
    function: call,
    cache_control,
    vendorFields: carrier.restOf(block, toolUse, true),
  });
}

function partOf(block: z.output<typeof part>, carrier: Carrier, isEchoed = false): ContentPart {
  if (block.type === 'other') {
    const text = textFor(block.block);
    return text === undefined ? carrier.part(block.kind, block.block) : carrier.optionalPart(text, block.block);
  }
  const { cache_control } = block;
  if (block.type === 'text')
    return present({
      type: 'text',
      text: block.text,
      cache_control,
      vendorFields: carrier.restOf(block, textBlock, isEchoed),
    });
  const { source } = block;
  const url = source.type === 'url' ? source.url : `data:${source.media_type};base64,${source.data}`;
  return present({
    type: 'image_url',
    image_url: { url },
    cache_control,
    vendorFields: carrier.restOf(block, imageBlock),
  });
}

/** What other APIs can be told in place of a block, where that loses nothing. */
function textFor({ type, tool_name: tool, source, title, context, citations }: Json): string | undefined {
  // They are sent the deferred tools from the start.
  if (type === 'tool_reference') return `The tool ${String(tool)} is ready to be called.`;
  const isPlainText = type === 'document' && isRecord(source) && source.type === 'text' && !citations;
  return isPlainText
    ? [title, context, source.data].filter((text) => typeof text === 'string').join('\n\n')
    : undefined;
}
