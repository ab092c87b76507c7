import type Anthropic from '@anthropic-ai/sdk';
import { parseArguments, toolFeeUsd, usageOf, type FinishReason, type Usage } from '@daa/spec';
import type { Draft, DraftCall } from '../core/draft.ts';
import { isFailedFinish } from '../core/failures.ts';
import { otherFields, type Json } from '../core/json.ts';
import { isThinking } from '../core/native-turns.ts';

type Block = Anthropic.ContentBlock;
type Counts = Partial<Anthropic.Usage> & { speed?: string; iterations?: (Counts & { type: string; model?: string })[] };

const FINISH_REASONS = new Map<string, FinishReason>([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_use', 'tool-calls'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'refusal'],
]);
/** The fields of a message that the gateway writes itself. */
const ENVELOPE = ['id', 'type', 'role', 'model', 'content', 'usage', 'delta'];

interface OpenBlock {
  block: Block;
  call?: DraftCall;
  input: string;
}

export class MessageReader {
  readonly #draft: Draft;
  readonly #blocks: Block[] = [];
  readonly #open = new Map<number, OpenBlock>();
  #counts: Counts = {};

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  readWhole(message: Anthropic.Message | undefined): void {
    if (!Array.isArray(message?.content)) throw new SyntaxError('it is not a message. Check baseUrl');
    this.#draft.progress();
    this.#draft.responseId = message.id;
    this.#count(message.usage);
    for (const block of message.content) this.#close(this.#start(block));
    this.#finish(message.stop_reason ?? 'end_turn', message);
  }

  readonly readEvent = (event: Anthropic.RawMessageStreamEvent): void => {
    const draft = this.#draft;
    if ((event.type as string) !== 'ping') draft.progress();
    switch (event.type) {
      case 'message_start':
        draft.responseId = event.message.id;
        draft.usageIsPartial = true;
        this.#count(event.message.usage);
        return draft.relay('reply-fields', otherFields(event.message, ENVELOPE));
      case 'content_block_start':
        return void this.#open.set(event.index, this.#start(event.content_block));
      case 'content_block_delta':
        return this.#extend(this.#open.get(event.index), event.delta);
      case 'content_block_stop':
        this.#close(this.#open.get(event.index));
        return void this.#open.delete(event.index);
      case 'message_delta':
        if (typeof event.usage?.output_tokens === 'number') draft.usageIsPartial = false;
        this.#count(event.usage);
        if (!event.delta.stop_reason) return;
        for (const open of this.#open.values()) this.#close(open);
        this.#open.clear();
        return this.#finish(event.delta.stop_reason, { ...event, ...event.delta });
    }
  };

  #start(block: Block): OpenBlock {
    const draft = this.#draft;
    draft.hasOutput = true;
    this.#blocks.push(block);
    if (block.type === 'tool_use')
      return {
        block,
        input: '',
        call: draft.addCall(block.id, block.name, otherFields(block, ['type', 'id', 'name', 'input'])),
      };
    if (block.type === 'text') {
      draft.relay('text-start', {});
      draft.addText(block.text);
    } else if (!isThinking(block)) draft.breakText();
    return { block, input: '' };
  }

  #extend(open: OpenBlock | undefined, delta: Anthropic.RawContentBlockDelta): void {
    if (!open) return;
    const block = open.block as unknown as Json;
    if (delta.type === 'input_json_delta') {
      open.input += delta.partial_json;
      if (open.call) this.#draft.addArguments(open.call, delta.partial_json);
    } else if (delta.type === 'citations_delta') {
      ((block.citations ??= []) as unknown[]).push(delta.citation);
    } else {
      if (delta.type === 'text_delta') this.#draft.addText(delta.text);
      if (delta.type === 'thinking_delta') this.#draft.addReasoning(delta.thinking);
      // Each other kind of delta adds to the block's fields of the same names.
      for (const [name, piece] of Object.entries(delta) as [string, unknown][]) {
        const before = block[name];
        if (name !== 'type')
          block[name] = typeof before === 'string' && typeof piece === 'string' ? before + piece : piece;
      }
    }
  }

  #close(open: OpenBlock | undefined): void {
    if (!open) return;
    const { block, call, input } = open;
    if (input) Object.assign(block, { input: parseArguments(input) });
    if (block.type === 'text') this.#draft.relay('text-fields', otherFields(block, ['type', 'text']));
    else if (block.type !== 'tool_use') this.#draft.relay('block', { ...block });
    else if (call && !input) this.#draft.addArguments(call, JSON.stringify(block.input));
  }

  /** A stream's counts are totals so far. One that has not changed may be null. */
  #count(counts: object | undefined): void {
    this.#counts = { ...this.#counts, ...otherFields(counts ?? {}, []) };
    this.#draft.usage = disjointUsage(this.#counts);
  }

  #finish(stopReason: string, message: object): void {
    const draft = this.#draft;
    const blocks = this.#blocks;
    if (blocks.some(({ type }) => type !== 'text' && type !== 'tool_use')) draft.nativeBlocks = blocks;
    const { server_tool_use: uses, speed, inference_geo, iterations } = this.#counts;
    const ranCode = blocks.some((block) => block.type === 'server_tool_use' && block.name.includes('code_execution'));
    draft.extras.feesUsd =
      (uses?.web_search_requests ?? 0) * toolFeeUsd('web_search') + (ranCode ? toolFeeUsd('code_execution') : 0);
    draft.extras.service = otherFields({ speed, inference_geo }, []);
    draft.extras.sideCalls = iterations
      ?.filter(({ type }) => type !== 'message')
      .map((counts) => ({ model: counts.model, usage: disjointUsage(counts) }));
    draft.relay('reply-fields', { ...otherFields(message, ENVELOPE), usage: this.#counts });
    draft.finish(isFailedFinish(stopReason) ? 'failed' : (FINISH_REASONS.get(stopReason) ?? 'other'), stopReason);
  }
}

/** The input count leaves out both kinds of cached token, whereas the output count holds the thinking. */
function disjointUsage(counts: Partial<Anthropic.Usage> | undefined): Usage {
  const longCacheWrite = counts?.cache_creation?.ephemeral_1h_input_tokens ?? 0;
  const reasoning = counts?.output_tokens_details?.thinking_tokens ?? 0;
  return usageOf({
    input: counts?.input_tokens,
    cachedInput: counts?.cache_read_input_tokens ?? 0,
    cacheWrite: Math.max(0, (counts?.cache_creation_input_tokens ?? 0) - longCacheWrite),
    longCacheWrite,
    output: Math.max(0, (counts?.output_tokens ?? 0) - reasoning),
    reasoning,
  });
}
