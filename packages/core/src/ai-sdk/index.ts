import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { Arbitrator } from '@daa/spec';
import { requestFrom, warningsFor } from './request.ts';
import { finishOf, partMetadata, toolCallParts } from './result.ts';
import { streamStep } from './stream.ts';

/** An arbitrator as a language model of the Vercel AI SDK. Each call is one step. */
export function asLanguageModel(arbitrator: Arbitrator): LanguageModelV4 {
  return {
    specificationVersion: 'v4',
    provider: 'daa',
    modelId: 'daa',
    // Not every vendor fetches images, so the SDK does.
    supportedUrls: {},
    async doGenerate(options) {
      const result = await arbitrator.step(requestFrom(options), { signal: options.abortSignal });
      const { text, chosen, answer } = result;
      const textParts = text === '' ? [] : [{ type: 'text' as const, text, providerMetadata: partMetadata(result) }];
      return {
        content: [...textParts, ...toolCallParts(result)],
        ...finishOf(result),
        response: { id: answer.responseId, modelId: chosen },
        warnings: warningsFor(options),
      };
    },
    doStream: (options) => Promise.resolve().then(() => ({ stream: streamStep(arbitrator, options) })),
  };
}
