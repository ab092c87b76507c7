import {
  completionTokens,
  usageOf,
  type Answer,
  type FinishReason,
  type ModelRequest,
  type ToolCall,
  type Usage,
} from '@daa/spec';
import type { Send } from '../../http/event-stream.ts';
import { Fault } from '../../http/fault.ts';
import { BlockSequence } from '../blocks.ts';
import { nativeBlocks, newId, type ReplyStream } from '../protocol.ts';

const STOP_REASONS: Record<FinishReason, string> = {
  stop: 'end_turn',
  'tool-calls': 'tool_use',
  length: 'max_tokens',
  refusal: 'refusal',
  other: 'end_turn',
};

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
};

export function anthropicError({ status, code, message }: Fault): { type: string; error: object } {
  const type = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  // This API has no error codes. Its clients shorten their history when they see these words.
  const prefix = code === 'context_length_exceeded' ? 'prompt is too long: ' : '';
  return { type: 'error', error: { type, message: prefix + message } };
}

export function wholeMessage(answer: Answer, model: string, request: ModelRequest): object {
  const content = [
    ...nativeBlocks(answer, 'anthropic').filter(({ type }) => type === 'thinking' || type === 'redacted_thinking'),
    ...(answer.text === '' ? [] : [{ type: 'text', text: answer.text, citations: null }]),
    ...answer.toolCalls.map((call) => toolUse(call, inputOf(call, answer))),
  ];
  return { ...emptyMessage(model), content, ...stopOf(answer, request), usage: wireUsage(answer.usage) };
}

export function messageEvents(send: Send, request: ModelRequest): ReplyStream {
  const blocks = new BlockSequence({
    open: ({ index, call }) =>
      send({
        type: 'content_block_start',
        index,
        content_block: call ? toolUse(call, {}) : { type: 'text', text: '', citations: null },
      }),
    append: ({ index, call }, text) =>
      send({
        type: 'content_block_delta',
        index,
        delta: call ? { type: 'input_json_delta', partial_json: text } : { type: 'text_delta', text },
      }),
    close: ({ index }) => send({ type: 'content_block_stop', index }),
  });
  return {
    start: (model) => send({ type: 'message_start', message: emptyMessage(model) }),
    write: (delta) => blocks.write(delta),
    end(answer, bill) {
      // A client may mend broken arguments as it reads them, and run the tool.
      for (const call of answer.toolCalls) inputOf(call, answer);
      blocks.end();
      send({ type: 'message_delta', delta: stopOf(answer, request), usage: wireUsage(answer.usage), daa: bill });
      send({ type: 'message_stop' });
    },
    fail: (fault) => send(anthropicError(fault)),
  };
}

function emptyMessage(model: string): object {
  const usage = wireUsage(usageOf());
  return {
    id: newId('msg_'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage,
  };
}

function toolUse({ id, name }: Pick<ToolCall, 'id' | 'name'>, input: object): object {
  return { type: 'tool_use', id, name, input };
}

function inputOf({ arguments: input }: ToolCall, { finishReason }: Answer): object {
  if (typeof input === 'object' && !Array.isArray(input)) return input ?? {};
  if (finishReason === 'length') return {};
  throw new Fault(502, 'upstream_error', 'The model called a tool with arguments that are not a JSON object.');
}

function stopOf({ finishReason, rawFinishReason }: Answer, { stop }: ModelRequest): object {
  if (rawFinishReason !== 'stop_sequence') return { stop_reason: STOP_REASONS[finishReason], stop_sequence: null };
  return { stop_reason: 'stop_sequence', stop_sequence: stop?.length === 1 ? stop[0] : null };
}

function wireUsage(usage: Usage): object {
  return {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cachedInput,
    cache_creation_input_tokens: usage.cacheWrite + usage.longCacheWrite,
    cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite, ephemeral_1h_input_tokens: usage.longCacheWrite },
    output_tokens: completionTokens(usage),
    output_tokens_details: { thinking_tokens: usage.reasoning },
  };
}
