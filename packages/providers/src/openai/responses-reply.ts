import type { FinishReason } from '@daa/spec';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import type { Draft, DraftCall } from '../core/draft.ts';
import { disjointUsage, throwIfError } from './server.ts';

const FINISH_REASONS = new Map<string, FinishReason>([
  ['completed', 'stop'],
  ['max_output_tokens', 'length'],
  ['content_filter', 'refusal'],
]);

export function readResponse(response: Response | undefined, draft: Draft): void {
  if (!response?.usage) throwIfError(response?.error);
  if (!Array.isArray(response?.output)) throw new SyntaxError('it is not a response object. Check baseUrl');
  draft.progress();
  for (const item of response.output) readItem(item, draft);
  readEnding(response, draft);
}

function readItem(item: ResponseOutputItem, draft: Draft): void {
  if (item.type === 'function_call') draft.addArguments(draft.addCall(item.call_id, item.name), item.arguments);
  if (item.type !== 'message') return;
  for (const part of item.content) {
    if (part.type === 'refusal') draft.addRefusal(part.refusal);
    if (part.type !== 'output_text') continue;
    draft.addText(part.text);
    for (const { logprob } of part.logprobs ?? []) (draft.logprobs ??= []).push(logprob);
  }
}

function readEnding(
  { id, usage, output, status = 'completed', incomplete_details, error }: Response,
  draft: Draft,
): void {
  draft.responseId = id;
  if (usage) {
    draft.usage = disjointUsage({
      prompt: usage.input_tokens,
      cached: usage.input_tokens_details?.cached_tokens,
      cacheWrite: usage.input_tokens_details?.cache_write_tokens,
      completion: usage.output_tokens,
      reasoning: usage.output_tokens_details?.reasoning_tokens,
      total: usage.total_tokens,
    });
  }
  throwIfError(error);
  if (output.some((item) => item.type === 'reasoning' || (item.type === 'message' && item.phase)))
    draft.nativeBlocks = output;
  const reason = incomplete_details?.reason ?? status;
  draft.finish(FINISH_REASONS.get(reason) ?? 'other', reason);
}

export async function readEvents(events: AsyncIterable<ResponseStreamEvent>, draft: Draft): Promise<void> {
  const calls = new Map<number, DraftCall>();
  for await (const event of events) {
    if (event.type === 'error') throwIfError(event);
    draft.progress();
    const call = 'output_index' in event ? calls.get(event.output_index) : undefined;
    switch (event.type) {
      case 'response.output_text.delta':
        draft.addText(event.delta);
        break;
      case 'response.refusal.delta':
        draft.addRefusal(event.delta);
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        draft.reasoning += event.delta;
        break;
      case 'response.output_item.added':
        if (event.item.type === 'function_call')
          calls.set(event.output_index, draft.addCall(event.item.call_id, event.item.name));
        break;
      case 'response.function_call_arguments.delta':
        if (call) draft.addArguments(call, event.delta);
        break;
      case 'response.output_item.done':
        // Some servers send a call's arguments only here.
        if (call?.arguments === '' && event.item.type === 'function_call')
          draft.addArguments(call, event.item.arguments);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        readEnding(event.response, draft);
    }
  }
}
