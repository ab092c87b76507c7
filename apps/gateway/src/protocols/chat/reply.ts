import {
  completionTokens,
  messageOf,
  promptTokens,
  type Answer,
  type Delta,
  type FinishReason,
  type Usage,
  type VendorDelta,
} from '@daa/spec';
import type { Send } from '../../http/event-stream.ts';
import { openAiError, promptDetails } from '../openai.ts';
import { nativeBlocks, newId, relayed, unixSeconds, type Fields, type ReplyStream } from '../protocol.ts';

const FINISH_REASONS: Record<FinishReason, string> = {
  stop: 'stop',
  'tool-calls': 'tool_calls',
  length: 'length',
  refusal: 'content_filter',
  other: 'length',
};

export function completion(answer: Answer, model: string): object {
  const head = { id: newId('chatcmpl-'), object: 'chat.completion', created: unixSeconds(), model };
  const [chunk] = relayed(answer, 'chunk');
  if (chunk) {
    const choices = (chunk.choices as Fields[]).map(({ delta, ...choice }) => ({ ...choice, message: delta }));
    return { ...chunk, ...head, choices, usage: { ...wireUsage(answer.usage), ...(chunk.usage as object) } };
  }
  const { native, ...turn } = messageOf(answer);
  const message = { ...turn, refusal: null, ...reasoningOf(answer) };
  const choices = [{ index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[answer.finishReason] }];
  return { ...head, choices, usage: wireUsage(answer.usage) };
}

export function chunks(send: Send, includeUsage: boolean): ReplyStream {
  const head = { id: newId('chatcmpl-'), object: 'chat.completion.chunk', created: unixSeconds(), model: '' };
  const choices = (delta: object, finishReason: string | null = null): object[] => [
    { index: 0, delta, logprobs: null, finish_reason: finishReason },
  ];
  const lackArguments = new Set<number>();
  let isRelaying = false;
  /** The vendor's latest chunk that ends a choice. It waits for the bill, and for the reply to prove whole. */
  let ending: Fields | undefined;
  const write = (delta: Delta): void => {
    if (delta.type === 'vendor') return delta.kind === 'chunk' ? relay(delta.fields) : undefined;
    if (isRelaying) return;
    if (delta.type === 'tool-call') lackArguments.add(delta.index);
    if (delta.type === 'tool-arguments' && delta.text !== '') lackArguments.delete(delta.index);
    send({ ...head, choices: choices(wireDelta(delta)) });
  };
  const relay = ({ usage, ...fields }: Fields): void => {
    isRelaying = true;
    if (ending) send(ending);
    const chunk = { ...fields, ...head };
    ending = (fields.choices as Fields[]).some((choice) => choice.finish_reason) ? chunk : undefined;
    if (!ending) send(chunk);
  };
  return {
    start(model) {
      head.model = model;
      send({ ...head, choices: choices({ role: 'assistant', content: '' }) });
    },
    write,
    end(answer, bill) {
      for (const index of lackArguments) write({ type: 'tool-arguments', index, text: '{}' });
      const last = isRelaying ? choices({}) : choices({ ...reasoningOf(answer) }, FINISH_REASONS[answer.finishReason]);
      send({ ...(ending ?? { ...head, choices: last }), daa: bill });
      if (includeUsage) send({ ...head, choices: [], usage: wireUsage(answer.usage) });
      send('[DONE]');
    },
    fail: (fault) => send(openAiError(fault)),
  };
}

function reasoningOf(answer: Answer): object | undefined {
  return nativeBlocks(answer, 'openai-chat')[0];
}

function wireDelta(delta: Exclude<Delta, VendorDelta>): object {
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
