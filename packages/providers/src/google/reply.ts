import { toolFeeUsd, usageOf, type FinishReason, type Usage } from '@daa/spec';
import type {
  GenerateContentResponse,
  GenerateContentResponseUsageMetadata,
  ModalityTokenCount,
  Part,
} from '@google/genai';
import type { Draft } from '../core/draft.ts';

export type GeminiResponse = Pick<
  GenerateContentResponse,
  'candidates' | 'promptFeedback' | 'responseId' | 'usageMetadata'
>;

const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR|LANGUAGE|ESCALATION|PUP_LIMITED/;

/** Reads the chunks of a stream, or a whole reply as its only chunk. */
export async function readResponse(
  chunks: AsyncIterable<GeminiResponse> | GeminiResponse[],
  draft: Draft,
): Promise<void> {
  const parts: Part[] = [];
  for await (const chunk of chunks) {
    const { candidates, promptFeedback, responseId, usageMetadata } = chunk;
    const { content, finishReason, logprobsResult } = candidates?.find(({ index }) => !index) ?? {};
    draft.progress();
    draft.responseId ??= responseId;
    // A count that came before the last of the output leaves some out.
    draft.usageIsPartial = usageMetadata ? false : draft.usageIsPartial || Boolean(content?.parts?.length);
    if (usageMetadata) draft.usage = disjointUsage(usageMetadata);
    readExtras(chunk, draft);
    if (finishReason && finishOf(finishReason) === 'failed') return draft.finish('failed', finishReason);
    if (draft.relaysChunks) {
      for (const { functionCall: call } of candidates?.flatMap((candidate) => candidate.content?.parts ?? []) ?? [])
        if (call?.name) call.name = draft.toolName(call.name);
      draft.relay('chunk', { candidates, promptFeedback });
    }
    for (const part of content?.parts ?? []) {
      readPart(part, draft);
      append(part, parts);
    }
    for (const { logProbability = 0 } of logprobsResult?.chosenCandidates ?? [])
      (draft.logprobs ??= []).push(logProbability);
    if (promptFeedback?.blockReason) draft.finish('refusal', promptFeedback.blockReason);
    else if (finishReason) draft.finish(parts.some(isMedia) ? 'other' : finishOf(finishReason), finishReason);
  }
  if (
    parts.some(
      (part) => part.thoughtSignature ?? part.functionCall?.id ?? (part.text === undefined && !part.functionCall),
    )
  )
    draft.nativeBlocks = parts;
}

/** An image or a sound cannot be compared with another model's. */
function isMedia({ inlineData }: Part): boolean {
  return inlineData !== undefined;
}

function readExtras({ candidates, usageMetadata: counts }: GeminiResponse, { extras }: Draft): void {
  const searches =
    candidates?.flatMap(({ groundingMetadata }) => groundingMetadata?.webSearchQueries ?? []).length ?? 0;
  // Older models charge for each grounded prompt, and newer ones for each search.
  if (candidates?.some(({ groundingMetadata: found }) => found?.groundingChunks?.length) || searches > 0)
    extras.feesUsd = Math.max(
      extras.feesUsd ?? 0,
      toolFeeUsd('searchRetrieval'),
      searches * toolFeeUsd('googleSearch'),
    );
  const tokens = (details: ModalityTokenCount[] | undefined, kind: string): number | undefined =>
    details?.find(({ modality }) => String(modality) === kind)?.tokenCount;
  if (!counts) return;
  extras.mediaTokens = {
    audioInput: tokens(counts.promptTokensDetails, 'AUDIO'),
    audioOutput: tokens(counts.candidatesTokensDetails, 'AUDIO'),
    imageOutput: tokens(counts.candidatesTokensDetails, 'IMAGE'),
  };
}

function readPart({ text = '', thought, functionCall: call }: Part, draft: Draft): void {
  if (thought) {
    draft.addReasoning(text);
    draft.relay('block', { text, thought });
  } else draft.addText(text);
  if (call) draft.addArguments(draft.addCall(call.id, call.name ?? ''), JSON.stringify(call.args ?? {}));
}

/** Joins the pieces of streamed text. A part with a signature must stay a part of its own. */
function append(part: Part, parts: Part[]): void {
  const isPlainText = ({ text, thoughtSignature }: Part): boolean => text !== undefined && !thoughtSignature;
  const last = parts.at(-1);
  if (last && isPlainText(last) && isPlainText(part) && last.thought === part.thought) last.text += part.text ?? '';
  else if (!isPlainText(part) || part.text !== '') parts.push({ ...part });
}

function finishOf(reason: string): FinishReason | 'failed' {
  if (reason === 'STOP') return 'stop';
  if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') return 'length';
  return REFUSALS.test(reason) ? 'refusal' : 'failed';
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
