import { InputError, type Model, type ModelRequest } from '@daa/spec';
import type { Line } from '../core/adapter.ts';
import { DOCUMENT } from '../core/documents.ts';
import { remoteModel } from '../core/remote-model.ts';
import { capabilitiesOf, needsResponses, readsImages } from './models.ts';
import type { OpenAiSettings } from './server.ts';

export type { OpenAiSettings };

/** A model of OpenAI's. The key is `OPENAI_API_KEY` unless one is given. */
export function openai(modelId: string, settings: OpenAiSettings = {}): Model {
  return remoteModel(
    {
      provider: 'openai',
      listedUnder: 'openai',
      modelId,
      capabilities: capabilitiesOf(modelId),
      embeds: 'openai',
      apiFor: apiChooser(settings, (request) => needsResponses(modelId, request)),
      connect: async () => (await import('./connect.ts')).connectToOpenAi(modelId, settings),
    },
    settings,
  );
}

/** A model on any server that speaks OpenAI's protocol. It needs no key, and reads none from the environment. */
export function openaiCompatible(modelId: string, settings: OpenAiSettings): Model {
  const { client, baseUrl = client?.baseURL } = settings ?? {};
  if (baseUrl === undefined)
    throw new InputError(`Model "${settings?.name ?? modelId}": baseUrl is needed, such as http://127.0.0.1:8080/v1`);
  return remoteModel(
    {
      provider: 'openai-compatible',
      listedUnder: baseUrl,
      modelId,
      capabilities: { images: readsImages(modelId) },
      embeds: 'openai',
      apiFor: apiChooser(settings, () => false),
      connect: async () => (await import('./connect.ts')).connectToServer(modelId, baseUrl, settings),
    },
    settings,
  );
}

function apiChooser({ api }: OpenAiSettings, prefersResponses: (request: ModelRequest) => boolean): Line['apiFor'] {
  return (request, without) => {
    if (api) return `openai-${api}`;
    const { source } = request;
    if (source?.api === 'openai-chat' && source.requires?.some((name) => name !== DOCUMENT)) return 'openai-chat';
    return without?.has('chatApi') || prefersResponses(request) ? 'openai-responses' : 'openai-chat';
  };
}
