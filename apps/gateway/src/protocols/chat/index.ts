import {
  completionTokens,
  messageOf,
  promptTokens,
  type Answer,
  type Delta,
  type FinishReason,
  type Usage,
} from '@daa/spec';
import type { Send } from '../../http/event-stream.ts';
import { readFields } from '../fields.ts';
import { openAiError, promptDetails } from '../openai.ts';
import { nativeBlocks, newId, unixSeconds, type Protocol, type ReplyStream } from '../protocol.ts';
import { chatRequest, modelRequestOf } from './request.ts';

const FINISH_REASONS: Record<FinishReason, string> = {
  stop: 'stop',
  'tool-calls': 'tool_calls',
  length: 'length',
  refusal: 'content_filter',
  other: 'stop',
};

/** OpenAI's Chat Completions. */
export const chat: Protocol = {
  name: 'chat',
  errorBody: openAiError,
  read(json) {
    const body = readFields(chatRequest, json);
    return {
      model: body.model,
      streamed: body.stream === true,
      request: modelRequestOf(body),
      reply: completion,
      stream: (send) => chunks(send, body.stream_options?.include_usage === true),
    };
  },
};

function completion(answer: Answer, model: string): object {
  const { native, ...turn } = messageOf(answer);
  const message = { ...turn, refusal: null, ...reasoningOf(answer) };
  return {
    id: newId('chatcmpl-'),
    object: 'chat.completion',
    created: unixSeconds(),
    model,
    choices: [{ index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[answer.finishReason] }],
    usage: wireUsage(answer.usage),
  };
}

function chunks(send: Send, includeUsage: boolean): ReplyStream {
  const head = { id: newId('chatcmpl-'), object: 'chat.completion.chunk', created: unixSeconds(), model: '' };
  const choices = (delta: object, finishReason: string | null = null): object[] => [
    { index: 0, delta, logprobs: null, finish_reason: finishReason },
  ];
  const lackArguments = new Set<number>();
  const write = (delta: Delta): void => {
    if (delta.type === 'tool-call') lackArguments.add(delta.index);
    if (delta.type === 'tool-arguments' && delta.text !== '') lackArguments.delete(delta.index);
    send({ ...head, choices: choices(wireDelta(delta)) });
  };
  return {
    start(model) {
      head.model = model;
      send({ ...head, choices: choices({ role: 'assistant', content: '' }) });
    },
    write,
    end(answer, bill) {
      for (const index of lackArguments) write({ type: 'tool-arguments', index, text: '{}' });
      send({ ...head, choices: choices({ ...reasoningOf(answer) }, FINISH_REASONS[answer.finishReason]), daa: bill });
      if (includeUsage) send({ ...head, choices: [], usage: wireUsage(answer.usage) });
      send('[DONE]');
    },
    fail: (fault) => send(openAiError(fault)),
  };
}

function reasoningOf(answer: Answer): object | undefined {
  return nativeBlocks(answer, 'openai-chat')[0];
}

function wireDelta(delta: Delta): object {
  if (delta.type === 'text') return { content: delta.text };
  const { index } = delta;
  if (delta.type === 'tool-arguments') return { tool_calls: [{ index, function: { arguments: delta.text } }] };
  return { tool_calls: [{ index, id: delta.id, type: 'function', function: { name: delta.name, arguments: '' } }] };
}

function wireUsage(usage: Usage): object {
  return {
    prompt_tokens: promptTokens(usage),
    completion_tokens: completionTokens(usage),
    total_tokens: promptTokens(usage) + completionTokens(usage),
    prompt_tokens_details: promptDetails(usage),
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  };
}
