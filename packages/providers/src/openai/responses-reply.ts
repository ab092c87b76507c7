import { completionTokens, toolFeeUsd, type FinishReason } from '@daa/spec';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Draft, DraftCall } from '../core/draft.ts';
import { isFailedFinish, throwIfError } from '../core/failures.ts';
import { otherFields } from '../core/json.ts';
import { disjointUsage } from './server.ts';

const FINISH_REASONS = new Map<string, FinishReason>([
  ['completed', 'stop'],
  ['max_output_tokens', 'length'],
  ['max_tokens', 'length'],
  ['content_filter', 'refusal'],
]);
const CALL_FIELDS = ['type', 'id', 'status', 'call_id', 'name', 'arguments'];

/** An item that has been announced. */
interface OpenItem {
  call?: DraftCall;
  hasText?: boolean;
}

export class ResponseReader {
  readonly #draft: Draft;
  readonly #open = new Map<number, OpenItem>();
  /** The finished items, by their place in the output. */
  readonly #items = new Map<number, ResponseOutputItem>();

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  readWhole(response: Response | undefined): void {
    if (!Array.isArray(response?.output)) throw new SyntaxError('it is not a response object. Check baseUrl');
    this.#draft.progress();
    this.#readEnding(response);
  }

  readonly readEvent = (event: ResponseStreamEvent): void => {
    const draft = this.#draft;
    if (event.type === 'error') throwIfError(event);
    draft.progress();
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        this.#open.set(event.output_index, { hasText: true });
        return event.type === 'response.refusal.delta' ? draft.addRefusal(event.delta) : draft.addText(event.delta);
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        return draft.addReasoning(event.delta);
      case 'response.output_item.added':
        return void this.#start(event.item, event.output_index);
      case 'response.function_call_arguments.delta': {
        const call = this.#open.get(event.output_index)?.call;
        return call && draft.addArguments(call, event.delta);
      }
      case 'response.output_item.done':
        return this.#end(event.item, event.output_index);
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        return this.#readEnding(event.response);
    }
  };

  #start(item: ResponseOutputItem, index: number): OpenItem {
    const draft = this.#draft;
    draft.hasOutput = true;
    if (item.type === 'message') {
      draft.breakText();
      draft.relay('text-start', { phase: item.phase ?? undefined });
    }
    const isCall = item.type === 'function_call';
    const open = { call: isCall ? draft.addCall(item.call_id, item.name, otherFields(item, CALL_FIELDS)) : undefined };
    this.#open.set(index, open);
    return open;
  }

  /** Some servers send an item's text or arguments only here. */
  #end(item: ResponseOutputItem, index: number): void {
    const draft = this.#draft;
    if (this.#items.has(index)) return;
    this.#items.set(index, item);
    const { call, hasText } = this.#open.get(index) ?? this.#start(item, index);
    if (item.type === 'function_call') {
      if (call?.arguments === '') draft.addArguments(call, item.arguments);
      return;
    }
    if (item.type !== 'message') return draft.relay('block', { ...item });
    for (const part of hasText ? [] : item.content) {
      if (part.type === 'refusal') draft.addRefusal(part.refusal);
      else draft.addText(part.text);
    }
    const texts = item.content.filter((part) => part.type === 'output_text');
    const logprobs = texts.flatMap((part) => part.logprobs ?? []);
    for (const { logprob } of logprobs) (draft.logprobs ??= []).push(logprob);
    draft.relay('text-fields', {
      phase: item.phase ?? undefined,
      annotations: texts.flatMap((part) => part.annotations ?? []),
      logprobs: draft.relaysChunks && logprobs.length > 0 ? logprobs : undefined,
    });
  }

  #readEnding({ id, usage, output, status = 'completed', incomplete_details, error, service_tier }: Response): void {
    const draft = this.#draft;
    draft.responseId = id;
    if (service_tier) draft.extras.service = { service_tier };
    if (usage) {
      draft.usage = disjointUsage({
        prompt: usage.input_tokens,
        cached: usage.input_tokens_details?.cached_tokens,
        cacheWrite: usage.input_tokens_details?.cache_write_tokens,
        completion: usage.output_tokens,
        reasoning: usage.output_tokens_details?.reasoning_tokens,
        total: usage.total_tokens,
      });
      draft.hasOutput ||= completionTokens(draft.usage) > 0;
    }
    const reason = incomplete_details?.reason ?? status;
    if (error || isFailedFinish(reason)) {
      draft.finish('failed', reason);
      return throwIfError(error);
    }
    output?.forEach((item, index) => this.#end(item, index));
    const items = output?.length ? output : [...this.#items.values()];
    const isPlain = (item: ResponseOutputItem): boolean =>
      item.type === 'message' ? !item.phase : item.type === 'function_call';
    if (!items.every(isPlain)) draft.nativeBlocks = items;
    draft.extras.feesUsd = items.reduce((sum, { type }) => sum + toolFeeUsd(type), 0);
    const finish = FINISH_REASONS.get(reason) ?? 'other';
    draft.finish(finish === 'stop' && items.some(isOpaque) ? 'other' : finish, reason);
  }
}

/** An action for the client, or an image, which cannot be compared with another model's. */
function isOpaque(item: ResponseOutputItem): boolean {
  if (item.type === 'mcp_approval_request' || item.type === 'image_generation_call') return true;
  return item.type !== 'function_call' && item.type.endsWith('_call') && 'call_id' in item && Boolean(item.call_id);
}
