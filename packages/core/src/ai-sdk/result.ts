import type {
  JSONObject,
  LanguageModelV4FinishReason,
  LanguageModelV4GenerateResult,
  LanguageModelV4ToolCall,
  SharedV4ProviderMetadata,
} from '@ai-sdk/provider';
import { argumentsText, completionTokens, promptTokens, type StepResult } from '@daa/spec';

/** The SDK hands a part's metadata back with the history, which is how thinking blocks reach their model again. */
export function partMetadata({ answer: { native } }: StepResult): SharedV4ProviderMetadata | undefined {
  return native && { daa: { native: native as unknown as JSONObject } };
}

export function toolCallParts(result: StepResult): LanguageModelV4ToolCall[] {
  return result.toolCalls.map((call, index) => ({
    type: 'tool-call',
    toolCallId: call.id,
    toolName: call.name,
    input: argumentsText(call),
    providerMetadata: index === 0 ? partMetadata(result) : undefined,
  }));
}

/** Usage is the accepted answer's, so it tells the conversation's length. The cost counts every call. */
export function finishOf({
  answer: { usage, finishReason, rawFinishReason },
  chosen,
  called,
  record: { costUsd, savedUsd },
}: StepResult): Pick<LanguageModelV4GenerateResult, 'finishReason' | 'usage' | 'providerMetadata'> {
  const unified: LanguageModelV4FinishReason['unified'] = finishReason === 'refusal' ? 'content-filter' : finishReason;
  return {
    finishReason: { unified, raw: rawFinishReason },
    usage: {
      inputTokens: {
        total: promptTokens(usage),
        noCache: usage.input,
        cacheRead: usage.cachedInput,
        cacheWrite: usage.cacheWrite + usage.longCacheWrite,
      },
      outputTokens: { total: completionTokens(usage), text: usage.output, reasoning: usage.reasoning },
    },
    providerMetadata: { daa: { chosen, called, costUsd, savedUsd } },
  };
}
