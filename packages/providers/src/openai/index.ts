import { importOptional, InputError, type Model, type ModelRequest } from '@daa/spec';
import type OpenAI from 'openai';
import type { Connection } from '../core/adapter.ts';
import type { Feature } from '../core/features.ts';
import { requireKey } from '../core/keys.ts';
import { remoteModel } from '../core/remote-model.ts';
import { endpointOf, type VendorSettings } from '../core/settings.ts';
import { chatAdapter } from './chat.ts';
import { capabilitiesOf, lackedFeatures, needsResponses, readsImages } from './models.ts';
import { responsesAdapter } from './responses.ts';

export interface OpenAiSettings extends VendorSettings<OpenAI> {
  /** By default Chat Completions is used, unless the model or the request needs Responses. */
  api?: 'chat' | 'responses';
  /** Set to false to never ask for log-probabilities. */
  logprobs?: boolean;
}

const OPENAI_URL = 'https://api.openai.com/v1';

function loadClients(): Promise<typeof import('./clients.ts')> {
  return importOptional(() => import('./clients.ts'), 'npm install openai');
}

/** A model of OpenAI's. The key is `OPENAI_API_KEY` unless one is given. */
export function openai(modelId: string, settings: OpenAiSettings = {}): Model {
  const connect = async (): Promise<Connection> => {
    const { baseUrl = OPENAI_URL, headers } = settings;
    const client =
      settings.client ??
      (await loadClients()).vendorClient(baseUrl, requireKey(settings.apiKey, 'OPENAI_API_KEY'), headers);
    return connectionTo(client, modelId, settings, {
      lacks: (request) => lackedFeatures(modelId, request),
      prefersResponses: (request) => needsResponses(modelId, request),
    });
  };
  const capabilities = capabilitiesOf(modelId);
  const readsStoredResponses = settings.api !== 'chat';
  return remoteModel({ provider: 'openai', modelId, capabilities, readsStoredResponses, connect }, settings);
}

/** A model on any server that speaks OpenAI's protocol. It needs no key, and reads none from the environment. */
export function openaiCompatible(modelId: string, settings: OpenAiSettings): Model {
  const { apiKey, headers, client: given, baseUrl = given?.baseURL } = settings ?? {};
  if (baseUrl === undefined)
    throw new InputError(`Model "${settings?.name ?? modelId}": baseUrl is needed, such as http://127.0.0.1:8080/v1`);
  const connect = async (): Promise<Connection> => {
    const client = given ?? new (await loadClients()).CompatibleClient(baseUrl, apiKey?.trim(), headers);
    return connectionTo(client, modelId, settings, { lacks: () => [], prefersResponses: () => false });
  };
  const capabilities = { images: readsImages(modelId) };
  const readsStoredResponses = settings.api === 'responses';
  return remoteModel(
    { provider: 'openai-compatible', modelId, listedUnder: baseUrl, capabilities, readsStoredResponses, connect },
    settings,
  );
}

interface Habits {
  lacks(request: ModelRequest): Feature[];
  prefersResponses(request: ModelRequest): boolean;
}

function connectionTo(client: OpenAI, modelId: string, { api, logprobs }: OpenAiSettings, habits: Habits): Connection {
  const unwanted: Feature[] = logprobs === false ? ['logprobs'] : [];
  const lacks = (request: ModelRequest): Feature[] => [...habits.lacks(request), ...unwanted];
  const server = { client, modelId, endpoint: endpointOf(client.baseURL), lacks };
  const adapters = { chat: chatAdapter(server), responses: responsesAdapter(server) };
  return {
    adapterFor: (request) => adapters[api ?? (habits.prefersResponses(request) ? 'responses' : 'chat')],
    secrets: [client.apiKey],
  };
}
