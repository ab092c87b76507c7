import {
  completionTokens,
  emitAnswer,
  usageOf,
  type Answer,
  type Delta,
  type FinishReason,
  type ModelRequest,
  type ToolCall,
  type Usage,
} from '@daa/spec';
import type { Send } from '../../http/event-stream.ts';
import { Fault } from '../../http/fault.ts';
import { BlockSequence, type Block } from '../blocks.ts';
import { newId, relayed, type Bill, type Fields, type ReplyStream } from '../protocol.ts';

const STOP_REASONS: Record<FinishReason, string> = {
  stop: 'end_turn',
  'tool-calls': 'tool_use',
  length: 'max_tokens',
  refusal: 'refusal',
  other: 'max_tokens',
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

/** Writes a message as events, or whole. */
export class MessageWriter implements ReplyStream {
  readonly #request: ModelRequest;
  readonly #send: Send | undefined;
  readonly #content: Block[] = [];
  #model = '';
  #hasStarted = false;
  readonly #blocks = new BlockSequence({
    open: (block) => this.#open(block),
    append: ({ index, call }, text) =>
      this.#delta(index, call ? { type: 'input_json_delta', partial_json: text } : { type: 'text_delta', text }),
    close: (block) => this.#close(block),
  });

  constructor(request: ModelRequest, send?: Send) {
    this.#request = request;
    this.#send = send;
  }

  whole(answer: Answer, model: string): object {
    this.start(model);
    emitAnswer(answer, (delta) => this.#blocks.write(delta));
    this.#blocks.end();
    const calls = answer.toolCalls.values();
    const content = this.#content.map((block) => blockOf(block, block.call && inputOf(calls.next().value!, answer)));
    const { delta, rest } = this.#ending(answer);
    return { ...this.#head(answer.usage), ...delta, ...rest, content };
  }

  start(model: string): void {
    this.#model = model;
  }

  write(delta: Delta): void {
    this.#begin(delta.type === 'vendor' && delta.kind === 'usage' ? delta.usage : undefined);
    this.#blocks.write(delta);
  }

  end(answer: Answer, bill: Bill): void {
    // A client may mend broken arguments as it reads them, and run the tool.
    for (const call of answer.toolCalls) inputOf(call, answer);
    this.#begin(answer.usage);
    this.#blocks.end();
    const { delta, rest } = this.#ending(answer);
    this.#send?.({ type: 'message_delta', delta, ...rest, daa: bill });
    this.#send?.({ type: 'message_stop' });
  }

  fail(fault: Fault): void {
    this.#send?.(anthropicError(fault));
  }

  /** Some clients read the counts of input only here. */
  #begin(usage: Usage | undefined): void {
    if (!this.#hasStarted)
      this.#send?.({ type: 'message_start', message: this.#head(usageOf({ ...usage, output: 0, reasoning: 0 })) });
    this.#hasStarted = true;
  }

  #head(usage: Usage): object {
    const empty = { content: [], stop_reason: null, stop_sequence: null };
    return {
      id: newId('msg_'),
      type: 'message',
      role: 'assistant',
      model: this.#model,
      ...empty,
      usage: wireUsage(usage),
    };
  }

  #delta(index: number, delta: object): void {
    this.#send?.({ type: 'content_block_delta', index, delta });
  }

  /** Clients expect thinking, and the input of any tool, to come as deltas. */
  #open(block: Block): void {
    const { index, whole } = block;
    this.#content.push(block);
    if (!this.#send) return;
    const thinks = whole?.type === 'thinking';
    const opening = whole
      ? { ...whole, ...(thinks && { thinking: '', signature: '' }), ...('input' in whole && { input: {} }) }
      : blockOf({ ...block, text: '', fields: block.call && block.fields }, {});
    this.#send({ type: 'content_block_start', index, content_block: opening });
    if (thinks) {
      this.#delta(index, { type: 'thinking_delta', thinking: whole.thinking });
      this.#delta(index, { type: 'signature_delta', signature: whole.signature });
    } else if (whole?.input)
      this.#delta(index, { type: 'input_json_delta', partial_json: JSON.stringify(whole.input) });
  }

  #close({ index, fields }: Block): void {
    for (const citation of (fields?.citations ?? []) as unknown[])
      this.#delta(index, { type: 'citations_delta', citation });
    this.#send?.({ type: 'content_block_stop', index });
  }

  /** What Claude itself said of the ending stands, unless the gateway knows better why the reply stopped. */
  #ending(answer: Answer): { delta: Fields; rest: Fields } {
    const { finishReason, rawFinishReason } = answer;
    const { usage, context_management, ...said } = Object.assign({}, ...relayed(answer, 'reply-fields')) as Fields;
    const { stop } = this.#request;
    const isAtSequence = rawFinishReason === 'stop_sequence';
    const isOwnReason = said.stop_reason && (finishReason === 'other' || finishReason === 'length');
    const delta = {
      ...said,
      stop_reason: isAtSequence || isOwnReason ? rawFinishReason : STOP_REASONS[finishReason],
      stop_sequence: said.stop_sequence ?? (isAtSequence && stop?.length === 1 ? stop[0] : null),
    };
    return { delta, rest: { context_management, usage: { ...(usage as object), ...wireUsage(answer.usage) } } };
  }
}

function blockOf({ whole, call, text, fields }: Block, input: object | undefined): object {
  if (whole) return whole;
  return call ? { type: 'tool_use', ...call, input, ...fields } : { type: 'text', text, citations: null, ...fields };
}

function inputOf({ arguments: input }: ToolCall, { finishReason }: Answer): object {
  if (typeof input === 'object' && !Array.isArray(input)) return input ?? {};
  if (finishReason === 'length') return {};
  throw new Fault(502, 'upstream_error', 'The model called a tool with arguments that are not a JSON object.');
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
