import { textOf, type ContentPart, type Message, type ModelRequest } from '@daa/spec';
import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { withVendorFields, type Adapter, type Plan } from '../core/adapter.ts';
import { moveToolImages } from '../core/history.ts';
import { callIdRuleFor } from '../core/identifiers.ts';
import { ChatReader, type ChatReply } from './chat-reply.ts';
import { fetchEvents, fetchWhole, type Server } from './server.ts';

const PATH = '/chat/completions';

export function chatAdapter({ client, modelId, endpoint, lacks }: Server): Adapter<ChatCompletionCreateParams> {
  return {
    api: 'openai-chat',
    endpoint,
    callIds: callIdRuleFor(modelId),
    lacks,
    encode: (request, plan) => withVendorFields(encode(modelId, request, plan), request.vendorFields?.['openai-chat']),
    async send(body, draft, signal) {
      const reader = new ChatReader(draft);
      if (!body.stream) return reader.readWhole(await fetchWhole(client, PATH, body, signal));
      for await (const chunk of await fetchEvents<ChatReply>(client, PATH, body, signal)) reader.readChunk(chunk);
    },
  };
}

function encode(model: string, request: ModelRequest, { stream, without }: Plan): ChatCompletionCreateParams {
  const { toolChoice, maxOutputTokens } = request;
  // A streamed answer has already been chosen, and some servers refuse log-probabilities in a stream with tools.
  const wantsLogprobs = !stream && !without.has('logprobs');
  const hasLegacyLimit = !without.has('legacyMaxTokens');
  return {
    model,
    messages: moveToolImages(request.messages).map(encodeMessage),
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool.function })),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
    parallel_tool_calls: request.parallelToolCalls,
    response_format: encodeFormat(request.responseFormat),
    max_tokens: hasLegacyLimit ? maxOutputTokens : undefined,
    max_completion_tokens: hasLegacyLimit ? undefined : maxOutputTokens,
    temperature: request.temperature,
    top_p: request.topP,
    stop: request.stop?.length ? [...request.stop] : undefined,
    reasoning_effort: request.reasoningEffort as ChatCompletionCreateParams['reasoning_effort'],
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

function encodeMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case 'system':
    case 'developer':
      // Few servers know the role "developer", and OpenAI reads "system" as the same.
      return { role: 'system', content: textOf(message) };
    case 'user': {
      const { content, name } = message;
      return { role: 'user', content: typeof content === 'string' ? content : content.map(encodePart), name };
    }
    case 'tool':
      return { role: 'tool', tool_call_id: message.tool_call_id, content: textOf(message) };
    case 'assistant': {
      const calls = message.tool_calls?.map(({ id, function: call }) => ({
        id,
        type: 'function' as const,
        function: call,
      }));
      const content = textOf(message) || (message.refusal ?? (calls ? null : ''));
      const reasoning = message.native?.blocks[0] as object | undefined;
      return { ...reasoning, role: 'assistant', content, name: message.name, tool_calls: calls };
    }
  }
}

function encodePart(part: ContentPart): ChatCompletionContentPart {
  return part.type === 'text' ? { type: 'text', text: part.text } : { type: 'image_url', image_url: part.image_url };
}
