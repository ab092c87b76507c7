import {
  cacheMarksOf,
  isSystem,
  textOf,
  type AssistantMessage,
  type ContentPart,
  type Message,
  type ModelRequest,
} from '@daa/spec';
import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions';
import type { Adapter, Plan } from '../core/adapter.ts';
import { isClaude } from '../core/cache-marks.ts';
import type { Feature } from '../core/features.ts';
import { isPlainText, itemOf, partsOf } from '../core/history.ts';
import { callIdRuleFor } from '../core/identifiers.ts';
import { withVendorFields, type Json } from '../core/json.ts';
import { PLACEHOLDER_SIGNATURE } from '../core/native-turns.ts';
import { argumentsObject } from '../core/turns.ts';
import { ChatReader } from './chat-reply.ts';
import type { Server } from './server.ts';

const API = 'openai-chat';
const PATH = '/chat/completions';

interface Style {
  without: ReadonlySet<Feature>;
  /** Claude reads cache marks through this API too, and only on parts. */
  hasMarks: boolean;
}

export function chatAdapter({ transport, modelId, endpoint, lacks }: Server): Adapter<Json> {
  return {
    api: API,
    endpoint,
    callIds: callIdRuleFor(modelId),
    lacks,
    encode: (request, plan) => withVendorFields(encode(modelId, request, plan), request.vendorFields?.[API]),
    async send(body, draft, sending) {
      const reader = new ChatReader(draft);
      if (!body.stream) return reader.readWhole(await transport.post(PATH, body, sending));
      await transport.stream(PATH, body, sending, reader.readChunk);
    },
  };
}

function encode(model: string, request: ModelRequest, { stream, without }: Plan): Json {
  const { toolChoice, maxOutputTokens } = request;
  // A streamed answer has already been chosen, and some servers refuse log-probabilities in a stream with tools.
  const wantsLogprobs = !stream && !without.has('logprobs') && !request.vendorFields?.[API]?.logprobs;
  const hasLegacyLimit = !without.has('legacyMaxTokens') || without.has('modernMaxTokens');
  const takesMarks = isClaude(model) && !without.has('cacheMarks') && !without.has('textParts');
  const style = { without, hasMarks: takesMarks && cacheMarksOf(request).length > 0 };
  return {
    model,
    messages: joinLeadingSystem(request.messages).map((message) => encodeMessage(message, style)),
    tools: request.tools?.map(({ function: signature, cache_control, vendorFields }) =>
      withVendorFields(
        { type: 'function', function: signature, cache_control: style.hasMarks ? cache_control : undefined },
        vendorFields?.[API],
      ),
    ),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
    parallel_tool_calls: request.parallelToolCalls,
    response_format: encodeFormat(request.responseFormat),
    max_tokens: hasLegacyLimit ? maxOutputTokens : undefined,
    max_completion_tokens: hasLegacyLimit ? undefined : maxOutputTokens,
    temperature: request.temperature,
    top_p: request.topP,
    stop: request.stop?.length ? [...request.stop] : undefined,
    reasoning_effort: request.reasoningEffort,
    logprobs: wantsLogprobs || undefined,
    // llama.cpp sends twenty alternatives a token by default, and no log-probabilities at all for zero.
    top_logprobs: wantsLogprobs ? 1 : undefined,
    stream: stream || undefined,
    stream_options: stream && !without.has('streamUsage') ? { include_usage: true } : undefined,
  };
}

function encodeFormat(format: ModelRequest['responseFormat']): ChatCompletionCreateParams['response_format'] {
  if (!format) return undefined;
  if (!format.schema) return { type: 'json_object' };
  return { type: 'json_schema', json_schema: { ...format, name: format.name ?? 'response' } };
}

/** Many chat templates take one system message, and some leave out a second without a word. */
function joinLeadingSystem(messages: readonly Message[]): readonly Message[] {
  const count = messages.findIndex((message) => !isSystem(message));
  if (count < 2) return messages;
  return [{ ...messages[0], content: messages.slice(0, count).flatMap(partsOf) } as Message, ...messages.slice(count)];
}

function encodeMessage(message: Message, style: Style): Json {
  return itemOf(message) ?? withVendorFields(encodeOwnFields(message, style), message.vendorFields?.[API]);
}

function encodeOwnFields(message: Message, style: Style): Json {
  const name = 'name' in message && !style.without.has('names') ? message.name : undefined;
  if (message.role === 'assistant') {
    const isMarked = style.hasMarks && partsOf(message).some((part) => part.cache_control);
    return { ...encodeTurn(message, style), ...(isMarked && { content: encodeContent(message, style) }), name };
  }
  const content = encodeContent(message, style);
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.tool_call_id, content };
  // Few servers know the role "developer", and OpenAI reads "system" as the same.
  return { role: message.role === 'user' ? 'user' : 'system', content, name };
}

/** One text is a string however the client wrote it, since clients change its form as they move their cache marks. */
function encodeContent(message: Message, { without, hasMarks }: Style): string | Json[] {
  if (typeof message.content === 'string' && !hasMarks) return message.content;
  const parts = partsOf(message).filter((part) => message.role !== 'tool' || isPlainText(part));
  const isText = parts.every((part) => isPlainText(part) && !part.vendorFields?.[API]);
  const staysApart = hasMarks || (message.role === 'user' && parts.length > 1);
  if (parts.length === 0 || (isText && (!staysApart || without.has('textParts')))) return textOf(message);
  const lastMark = message.role === 'tool' ? message.cache_control : undefined;
  return parts.map((part, index) => {
    const cache_control = part.cache_control ?? (index === parts.length - 1 ? lastMark : undefined);
    return hasMarks ? { ...encodePart(part), cache_control } : encodePart(part);
  });
}

function encodePart(part: ContentPart): Json {
  const own =
    part.type === 'text'
      ? (part.native?.block ?? { type: 'text', text: part.text })
      : { type: 'image_url', image_url: part.image_url };
  return withVendorFields(own, part.vendorFields?.[API]);
}

/** A native turn holds the fields of the message, and then those of each call. */
function encodeTurn(message: AssistantMessage, { without }: Style): Json {
  const [thoughts, ...signatures] = (message.native?.blocks ?? []) as (Json | undefined)[];
  const calls = message.tool_calls?.map((made, index): Json => {
    const { id, vendorFields } = made;
    const call = without.has('brokenArguments')
      ? { ...made.function, arguments: JSON.stringify(argumentsObject(made)) }
      : made.function;
    const given = vendorFields?.[API];
    const placeholder = index === 0 &&
      without.has('unsignedCalls') && { google: { thought_signature: PLACEHOLDER_SIGNATURE } };
    if (given?.type) return { id, ...given };
    return {
      id,
      type: 'function',
      function: call,
      extra_content: placeholder || undefined,
      ...signatures[index],
      ...given,
    };
  });
  const placeholders = calls && {
    reasoning_content: without.has('turnsWithoutReasoning') ? ' ' : undefined,
    reasoning_details: without.has('unsignedDetails')
      ? [{ type: 'reasoning.encrypted', id: calls[0]?.id, data: PLACEHOLDER_SIGNATURE, format: 'google-gemini-v1' }]
      : undefined,
  };
  const content = textOf(message) || (message.refusal ?? (calls && !without.has('nullContent') ? null : ''));
  const reasoning = without.has('reasoningFields') ? undefined : { ...placeholders, ...thoughts };
  return { ...reasoning, role: 'assistant', content, tool_calls: calls };
}
