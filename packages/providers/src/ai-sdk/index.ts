import type { LanguageModelV4, LanguageModelV4CallOptions } from '@ai-sdk/provider';
import { InputError, type Model } from '@daa/spec';
import type { Adapter } from '../core/adapter.ts';
import { withVendorFields } from '../core/json.ts';
import { callIdRuleFor } from '../core/identifiers.ts';
import { remoteModel } from '../core/remote-model.ts';
import type { ModelSettings } from '../core/settings.ts';
import { readResult, readStream } from './reply.ts';
import { encodeRequest } from './request.ts';

/** Lets a Vercel AI SDK language model join the pool. */
export function fromAiSdk(languageModel: LanguageModelV4, settings: ModelSettings = {}): Model {
  if (languageModel?.specificationVersion !== 'v4')
    throw new InputError('fromAiSdk needs a LanguageModelV4 object, which the providers of AI SDK 7 make');
  const { provider, modelId } = languageModel;
  const adapter: Adapter<{ options: LanguageModelV4CallOptions; stream: boolean }> = {
    api: 'ai-sdk',
    endpoint: provider,
    callIds: callIdRuleFor(modelId),
    // The AI SDK's providers leave out what their models do not take.
    lacks: () => [],
    encode: (request, { stream }) => ({
      options: withVendorFields(encodeRequest(request), request.vendorFields?.['ai-sdk']),
      stream,
    }),
    async send({ options, stream }, draft, { signal: abortSignal }) {
      if (stream) await readStream((await languageModel.doStream({ ...options, abortSignal })).stream, draft);
      else readResult(await languageModel.doGenerate({ ...options, abortSignal }), draft);
    },
  };
  const connection = { adapters: { 'ai-sdk': adapter }, secrets: [] };
  // A provider is named like "anthropic.messages".
  const vendor = provider.replace(/\..*/, '');
  return remoteModel(
    {
      provider: vendor,
      listedUnder: vendor,
      modelId,
      capabilities: {},
      apiFor: () => 'ai-sdk',
      connect: () => Promise.resolve(connection),
    },
    settings,
  );
}
