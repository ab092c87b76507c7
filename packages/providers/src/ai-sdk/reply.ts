import type {
  LanguageModelV4Content,
  LanguageModelV4GenerateResult,
  LanguageModelV4Reasoning,
  LanguageModelV4StreamPart,
  LanguageModelV4Text,
  LanguageModelV4Usage,
} from '@ai-sdk/provider';
import { parseArguments, usageOf, type FinishReason, type Usage } from '@daa/spec';
import { withVendorFields } from '../core/json.ts';
import type { Draft, DraftCall } from '../core/draft.ts';
import { isFailedFinish } from '../core/failures.ts';
import type { AssistantPart } from './request.ts';

type Ending = Pick<LanguageModelV4GenerateResult, 'usage' | 'finishReason'>;

const FINISH_REASONS = new Map<string, FinishReason | 'failed'>([
  ['error', 'failed'],
  ['stop', 'stop'],
  ['tool-calls', 'tool-calls'],
  ['length', 'length'],
  ['content-filter', 'refusal'],
]);

export function readResult(result: LanguageModelV4GenerateResult, draft: Draft): void {
  draft.progress();
  draft.responseId = result.response?.id;
  for (const part of result.content) {
    if (part.type === 'text') draft.addText(part.text);
    if (part.type === 'tool-call' && !part.providerExecuted)
      draft.addArguments(draft.addCall(part.toolCallId, part.toolName), part.input);
  }
  readEnding(result, result.content, draft);
}

export async function readStream(stream: AsyncIterable<LanguageModelV4StreamPart>, draft: Draft): Promise<void> {
  const content: LanguageModelV4Content[] = [];
  const passages = new Map<string, LanguageModelV4Text | LanguageModelV4Reasoning>();
  const calls = new Map<string, DraftCall>();

  const extend = (
    type: 'text' | 'reasoning',
    part: Pick<LanguageModelV4Text, 'providerMetadata'> & { id: string },
    text = '',
  ): void => {
    const key = type + part.id;
    const passage: LanguageModelV4Text | LanguageModelV4Reasoning = passages.get(key) ?? { type, text: '' };
    if (!passages.has(key)) content.push(passage);
    passages.set(key, passage);
    passage.text += text;
    if (part.providerMetadata)
      passage.providerMetadata = withVendorFields(passage.providerMetadata ?? {}, part.providerMetadata);
  };

  for await (const part of stream) {
    if (part.type === 'error') throw part.error;
    if (part.type !== 'stream-start') draft.progress();
    switch (part.type) {
      case 'response-metadata':
        draft.responseId ??= part.id;
        break;
      case 'text-start':
      case 'text-end':
        extend('text', part);
        break;
      case 'text-delta':
        extend('text', part, part.delta);
        draft.addText(part.delta);
        break;
      case 'reasoning-start':
      case 'reasoning-end':
        extend('reasoning', part);
        break;
      case 'reasoning-delta':
        extend('reasoning', part, part.delta);
        draft.addReasoning(part.delta);
        break;
      case 'tool-input-start':
        if (!part.providerExecuted) calls.set(part.id, draft.addCall(part.id, part.toolName));
        break;
      case 'tool-input-delta': {
        const call = calls.get(part.id);
        if (call) draft.addArguments(call, part.delta);
        break;
      }
      case 'tool-call': {
        if (part.providerExecuted) break;
        const call = calls.get(part.toolCallId) ?? draft.addCall(part.toolCallId, part.toolName);
        if (call.arguments === '') draft.addArguments(call, part.input);
        content.push(part);
        break;
      }
      case 'finish':
        // Providers close a stream that was cut with a finish of their own, which has no reason from the server.
        if (part.finishReason.raw ?? FINISH_REASONS.has(part.finishReason.unified)) readEnding(part, content, draft);
    }
  }
}

function readEnding({ usage, finishReason }: Ending, content: LanguageModelV4Content[], draft: Draft): void {
  const blocks = content.flatMap(promptPartOf);
  if (blocks.some((part) => part.type === 'reasoning' || part.providerOptions)) draft.nativeBlocks = blocks;
  draft.usage = disjointUsage(usage);
  const { unified, raw } = finishReason;
  draft.finish(isFailedFinish(raw) ? 'failed' : (FINISH_REASONS.get(unified) ?? 'other'), raw);
}

/** What a provider gives as metadata, such as a signature, it takes back as options. */
function promptPartOf(part: LanguageModelV4Content): AssistantPart[] {
  const providerOptions = part.providerMetadata;
  if (part.type === 'text' || part.type === 'reasoning') return [{ type: part.type, text: part.text, providerOptions }];
  if (part.type !== 'tool-call' || part.providerExecuted) return [];
  const { type, toolCallId, toolName, input } = part;
  return [{ type, toolCallId, toolName, input: parseArguments(input), providerOptions }];
}

function disjointUsage({ inputTokens, outputTokens, raw }: LanguageModelV4Usage): Usage {
  const {
    total = 0,
    cacheRead = 0,
    cacheWrite = 0,
    noCache = Math.max(0, total - cacheRead - cacheWrite),
  } = inputTokens;
  const { reasoning = 0, text = 0, total: completion = text + reasoning } = outputTokens;
  // Only Anthropic's own counts tell the dearer one-hour writes apart.
  const writes = raw?.cache_creation as { ephemeral_1h_input_tokens?: number } | null | undefined;
  const longCacheWrite = Math.min(cacheWrite, writes?.ephemeral_1h_input_tokens ?? 0);
  return usageOf({
    input: noCache,
    cachedInput: cacheRead,
    cacheWrite: cacheWrite - longCacheWrite,
    longCacheWrite,
    output: Math.max(0, completion - reasoning),
    reasoning,
  });
}
