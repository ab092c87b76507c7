import { unwrapInput, type Toolbox } from '@daa/providers/requests';
import {
  completionTokens,
  emitAnswer,
  promptTokens,
  type Answer,
  type Delta,
  type FinishReason,
  type Usage,
} from '@daa/spec';
import type { Send } from '../../http/event-stream.ts';
import type { Fault } from '../../http/fault.ts';
import { BlockSequence, type Block } from '../blocks.ts';
import { openAiError, promptDetails } from '../openai.ts';
import { newId, unixSeconds, type Bill, type Fields as OutputItem, type ReplyStream } from '../protocol.ts';
import type { ResponsesBody } from './history.ts';

const INCOMPLETE_REASONS: Partial<Record<FinishReason, string>> = {
  length: 'max_output_tokens',
  refusal: 'content_filter',
};

type Store = (id: string, output: OutputItem[]) => Promise<void> | undefined;

/** Builds a response item by item, announcing each step. A response that is not streamed is built unheard. */
export class ResponseWriter implements ReplyStream {
  readonly #unique = newId('');
  readonly #createdAt = unixSeconds();
  readonly #output: OutputItem[] = [];
  readonly #request: ResponsesBody;
  readonly #toolbox: Toolbox;
  readonly #store: Store;
  readonly #send: Send | undefined;
  #model: string;
  #sequenceNumber = 0;
  #itemStatus = 'completed';
  readonly #blocks = new BlockSequence({
    open: (block) => this.#open(block),
    append: (block, text) => this.#append(block, text),
    close: (block) => this.#close(block),
  });

  constructor(request: ResponsesBody, toolbox: Toolbox, store: Store, send?: Send) {
    this.#request = request;
    this.#model = request.model;
    this.#toolbox = toolbox;
    this.#store = store;
    this.#send = send;
  }

  whole(answer: Answer, model: string): Promise<object> {
    this.#model = model;
    emitAnswer(answer, (delta) => this.write(delta));
    return this.#finish(answer);
  }

  start(model: string): void {
    this.#model = model;
    const response = this.#response('in_progress');
    this.#announce('created', { response });
    this.#announce('in_progress', { response });
  }

  write(delta: Delta): void {
    this.#blocks.write(delta);
  }

  async end(answer: Answer, bill: Bill): Promise<void> {
    const response = await this.#finish(answer);
    this.#announce(response.status, { response, daa: bill });
  }

  fail(fault: Fault): void {
    const { code, message, param = null } = fault;
    // Some clients watch for the one event and some for the other.
    this.#send?.({
      type: 'error',
      sequence_number: this.#sequenceNumber++,
      code,
      message,
      param,
      ...openAiError(fault),
    });
    this.#announce('failed', { response: { ...this.#response('failed'), error: { code, message } } });
  }

  async #finish({ finishReason, rawFinishReason: raw, usage }: Answer): Promise<{ status: string }> {
    const reason = finishReason === 'other' && raw !== 'completed' ? raw : INCOMPLETE_REASONS[finishReason];
    if (reason) this.#itemStatus = 'incomplete';
    this.#blocks.end();
    await this.#store(`resp_${this.#unique}`, this.#output);
    const ending = { incomplete_details: reason ? { reason } : null, usage: wireUsage(usage) };
    return { ...this.#response(this.#itemStatus), ...ending };
  }

  #open(block: Block): void {
    const { whole } = block;
    if (whole) {
      const item = whole.type === 'reasoning' ? { ...whole, summary: [] } : whole;
      return this.#announce('output_item.added', { output_index: this.#output.length, item });
    }
    const item = { ...this.#item({ ...block, text: '' }), status: 'in_progress', ...(!block.call && { content: [] }) };
    this.#announce('output_item.added', { output_index: this.#output.length, item });
    if (!block.call) this.#announce('content_part.added', { ...this.#place(block), part: outputText('') });
  }

  // Free-text input is held back until its JSON wrapping is whole.
  #append(block: Block, delta: string): void {
    if (!block.call) this.#announce('output_text.delta', { ...this.#place(block), delta, logprobs: [] });
    else if (!this.#isFreeText(block))
      this.#announce('function_call_arguments.delta', { ...this.#place(block), delta });
  }

  #close(block: Block): void {
    const { text } = block;
    const [item, place] = [block.whole ?? this.#item(block), this.#place(block)];
    if (block.whole) {
      this.#announceSummary(item);
    } else if (!block.call) {
      this.#announce('output_text.done', { ...place, text, logprobs: [] });
      this.#announce('content_part.done', { ...place, part: outputText(text, block.fields) });
    } else if (this.#isFreeText(block)) {
      this.#announce('custom_tool_call_input.delta', { ...place, delta: item.input });
      this.#announce('custom_tool_call_input.done', { ...place, input: item.input });
    } else {
      this.#announce('function_call_arguments.done', { ...place, name: item.name, arguments: text });
    }
    this.#announce('output_item.done', { output_index: this.#output.length, item });
    this.#output.push(item);
  }

  /** Clients that show reasoning read its summary from these events. */
  #announceSummary({ id, type, summary }: OutputItem): void {
    if (type !== 'reasoning' || !Array.isArray(summary)) return;
    (summary as { text: string }[]).forEach((part, summary_index) => {
      const place = { item_id: id, output_index: this.#output.length, summary_index };
      this.#announce('reasoning_summary_part.added', { ...place, part: { ...part, text: '' } });
      this.#announce('reasoning_summary_text.delta', { ...place, delta: part.text });
      this.#announce('reasoning_summary_text.done', { ...place, text: part.text });
      this.#announce('reasoning_summary_part.done', { ...place, part });
    });
  }

  #isFreeText({ call }: Block): boolean {
    return call !== undefined && this.#toolbox.get(call.name)?.tool.type === 'custom';
  }

  #itemId({ call, index }: Block): string {
    return `${call ? 'fc' : 'msg'}_${this.#unique}${index}`;
  }

  #item(block: Block): OutputItem {
    const { call, text, fields } = block;
    const head = { id: this.#itemId(block), status: this.#itemStatus };
    if (!call)
      return { ...head, type: 'message', role: 'assistant', content: [outputText(text, fields)], phase: fields?.phase };
    const { tool = call, namespace } = this.#toolbox.get(call.name) ?? {};
    const named = { ...head, call_id: call.id, name: tool.name, namespace: namespace?.name, ...fields };
    if (this.#isFreeText(block)) return { ...named, type: 'custom_tool_call', input: unwrapInput(text) };
    return { ...named, type: 'function_call', arguments: text };
  }

  #place(block: Block): object {
    return {
      item_id: this.#itemId(block),
      output_index: this.#output.length,
      ...(!block.call && { content_index: 0 }),
    };
  }

  #announce(event: string, fields: object): void {
    this.#send?.({ type: `response.${event}`, sequence_number: this.#sequenceNumber++, ...fields });
  }

  #response(status: string): { status: string; [field: string]: unknown } {
    const request = this.#request;
    return {
      id: `resp_${this.#unique}`,
      object: 'response',
      created_at: this.#createdAt,
      status,
      model: this.#model,
      output: this.#output,
      error: null,
      incomplete_details: null,
      usage: null,
      instructions: request.instructions ?? null,
      max_output_tokens: request.max_output_tokens ?? null,
      metadata: request.metadata ?? {},
      parallel_tool_calls: request.parallel_tool_calls ?? true,
      previous_response_id: request.previous_response_id ?? null,
      store: request.store ?? true,
      temperature: request.temperature ?? null,
      text: { format: { type: 'text' }, ...(request.text as object) },
      tool_choice: request.tool_choice ?? 'auto',
      tools: request.tools ?? [],
      top_p: request.top_p ?? null,
    };
  }
}

function outputText(text: string, { annotations = [], logprobs }: OutputItem = {}): object {
  return { type: 'output_text', text, annotations, logprobs };
}

function wireUsage(usage: Usage): object {
  return {
    input_tokens: promptTokens(usage),
    input_tokens_details: promptDetails(usage),
    output_tokens: completionTokens(usage),
    output_tokens_details: { reasoning_tokens: usage.reasoning },
    total_tokens: promptTokens(usage) + completionTokens(usage),
  };
}
