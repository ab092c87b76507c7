import { usageOf, type FinishReason, type Usage } from '@daa/spec';
import type { GenerateContentResponse, GenerateContentResponseUsageMetadata, Part } from '@google/genai';
import type { Draft } from '../core/draft.ts';

export type GeminiResponse = Pick<
  GenerateContentResponse,
  'candidates' | 'promptFeedback' | 'responseId' | 'usageMetadata'
>;

const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR/;

/** Reads the chunks of a stream, or a whole reply as its only chunk. */
export async function readResponse(
  chunks: AsyncIterable<GeminiResponse> | GeminiResponse[],
  draft: Draft,
): Promise<void> {
  const parts: Part[] = [];
  for await (const { candidates, promptFeedback, responseId, usageMetadata } of chunks) {
    const { content, finishReason, logprobsResult } = candidates?.[0] ?? {};
    draft.progress();
    draft.responseId ??= responseId;
    if (usageMetadata) draft.usage = disjointUsage(usageMetadata);
    for (const part of content?.parts ?? []) {
      readPart(part, draft);
      append(part, parts);
    }
    for (const { logProbability = 0 } of logprobsResult?.chosenCandidates ?? [])
      (draft.logprobs ??= []).push(logProbability);
    if (promptFeedback?.blockReason) draft.finish('refusal', promptFeedback.blockReason);
    else if (finishReason) draft.finish(finishOf(finishReason), finishReason);
  }
  if (parts.some((part) => part.thoughtSignature ?? part.functionCall?.id)) draft.nativeBlocks = parts;
}

function readPart({ text = '', thought, functionCall: call }: Part, draft: Draft): void {
  if (thought) draft.reasoning += text;
  else draft.addText(text);
  if (call) draft.addArguments(draft.addCall(call.id, call.name ?? ''), JSON.stringify(call.args ?? {}));
}

/** Joins the pieces of streamed text. A part with a signature must stay a part of its own. */
function append(part: Part, parts: Part[]): void {
  const isPlainText = ({ text, thoughtSignature }: Part): boolean => text !== undefined && !thoughtSignature;
  const last = parts.at(-1);
  if (last && isPlainText(last) && isPlainText(part) && last.thought === part.thought) last.text += part.text ?? '';
  else if (!isPlainText(part) || part.text !== '') parts.push({ ...part });
}

function finishOf(reason: string): FinishReason {
  if (reason === 'STOP') return 'stop';
  if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return 'length';
  return REFUSALS.test(reason) ? 'refusal' : 'other';
}

/** The prompt count holds the cached tokens, whereas the candidates' count leaves out the thoughts. */
function disjointUsage(counts: GenerateContentResponseUsageMetadata): Usage {
  const { promptTokenCount = 0, cachedContentTokenCount = 0, toolUsePromptTokenCount = 0 } = counts;
  return usageOf({
    input: Math.max(0, promptTokenCount - cachedContentTokenCount) + toolUsePromptTokenCount,
    cachedInput: cachedContentTokenCount,
    output: counts.candidatesTokenCount,
    reasoning: counts.thoughtsTokenCount,
  });
}
