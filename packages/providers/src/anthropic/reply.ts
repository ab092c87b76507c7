import type Anthropic from '@anthropic-ai/sdk';
import { parseArguments, usageOf, type FinishReason, type Usage } from '@daa/spec';
import type { Draft, DraftCall } from '../core/draft.ts';

const FINISH_REASONS = new Map<string, FinishReason>([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_use', 'tool-calls'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'refusal'],
]);

export function readMessage(message: Anthropic.Message | undefined, draft: Draft): void {
  if (!Array.isArray(message?.content)) throw new SyntaxError('it is not a message. Check baseUrl');
  draft.progress();
  draft.responseId = message.id;
  draft.usage = disjointUsage(message.usage);
  for (const block of message.content) {
    if (block.type === 'text') draft.addText(block.text);
    if (block.type === 'tool_use') draft.addArguments(draft.addCall(block.id, block.name), JSON.stringify(block.input));
  }
  finish(message.content, message.stop_reason ?? 'end_turn', draft);
}

interface OpenBlock {
  block: Anthropic.ContentBlock;
  call?: DraftCall;
  input: string;
}

export async function readEvents(events: AsyncIterable<Anthropic.RawMessageStreamEvent>, draft: Draft): Promise<void> {
  const open = new Map<number, OpenBlock>();
  let counts: Partial<Anthropic.Usage> = {};
  for await (const event of events) {
    draft.progress();
    if (event.type === 'message_start') {
      draft.responseId = event.message.id;
      counts = event.message.usage;
      draft.usage = disjointUsage(counts);
    } else if (event.type === 'content_block_start') {
      const block = event.content_block;
      if (block.type === 'text') draft.addText(block.text);
      const call = block.type === 'tool_use' ? draft.addCall(block.id, block.name) : undefined;
      open.set(event.index, { block, call, input: '' });
    } else if (event.type === 'content_block_delta') {
      const target = open.get(event.index);
      if (target) readDelta(event.delta, target, draft);
    } else if (event.type === 'message_delta') {
      // These counts are totals so far. One that has not changed may be null.
      counts = {
        ...counts,
        ...Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count !== null)),
      };
      draft.usage = disjointUsage(counts);
      const blocks = [...open.values()].map(({ block, input }) =>
        input ? { ...block, input: parseArguments(input) } : block,
      );
      if (event.delta.stop_reason) finish(blocks, event.delta.stop_reason, draft);
    }
  }
}

function readDelta(delta: Anthropic.RawContentBlockDelta, target: OpenBlock, draft: Draft): void {
  const { block, call } = target;
  if (delta.type === 'text_delta' && block.type === 'text') {
    block.text += delta.text;
    draft.addText(delta.text);
  } else if (delta.type === 'thinking_delta' && block.type === 'thinking') {
    block.thinking += delta.thinking;
    draft.reasoning += delta.thinking;
  } else if (delta.type === 'signature_delta' && block.type === 'thinking') {
    block.signature = delta.signature;
  } else if (delta.type === 'input_json_delta') {
    target.input += delta.partial_json;
    if (call) draft.addArguments(call, delta.partial_json);
  }
}

function finish(blocks: Anthropic.ContentBlock[], stopReason: string, draft: Draft): void {
  if (blocks.some(({ type }) => type !== 'text' && type !== 'tool_use')) draft.nativeBlocks = blocks;
  draft.finish(FINISH_REASONS.get(stopReason) ?? 'other', stopReason);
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
