import { importOptional, type ModelRequest } from '@daa/spec';
import type { Connection } from '../core/adapter.ts';
import type { Feature } from '../core/features.ts';
import { directTransport } from '../core/http.ts';
import { requireKey } from '../core/keys.ts';
import { endpointOf } from '../core/settings.ts';
import { clientTransport, headersOf, type Transport } from '../core/transport.ts';
import { chatAdapter } from './chat.ts';
import { lackedFeatures } from './models.ts';
import { responsesAdapter } from './responses.ts';
import type { OpenAiSettings } from './server.ts';

const OPENAI_URL = 'https://api.openai.com/v1';

export async function connectToOpenAi(modelId: string, settings: OpenAiSettings): Promise<Connection> {
  const { baseUrl: baseURL = OPENAI_URL, headers: defaultHeaders, client } = settings;
  const lacks = (request: ModelRequest): Feature[] => lackedFeatures(modelId, request);
  if (client) return connection(clientTransport(client), client.apiKey, modelId, settings, lacks);
  const apiKey = requireKey(settings.apiKey, 'OPENAI_API_KEY');
  const { OpenAI } = await importOptional(() => import('openai'), 'npm install openai');
  const headers = await headersOf(new OpenAI({ baseURL, apiKey, defaultHeaders }));
  return connection(directTransport(baseURL, headers), apiKey, modelId, settings, lacks);
}

/** Sends only the headers in the settings, and so no key, organisation or custom header from the environment. */
export function connectToServer(modelId: string, baseUrl: string, settings: OpenAiSettings): Connection {
  const { client, headers } = settings;
  const apiKey = client?.apiKey ?? settings.apiKey?.trim();
  const transport = client
    ? clientTransport(client)
    : directTransport(baseUrl, { ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...headers });
  return connection(transport, apiKey, modelId, settings, () => []);
}

function connection(
  transport: Transport,
  apiKey: string | null | undefined,
  modelId: string,
  { logprobs }: OpenAiSettings,
  known: (request: ModelRequest) => Feature[],
): Connection {
  const lacks = (request: ModelRequest): Feature[] =>
    logprobs === false ? [...known(request), 'logprobs'] : known(request);
  const server = { transport, modelId, endpoint: endpointOf(transport.baseUrl), lacks };
  const adapters = { 'openai-chat': chatAdapter(server), 'openai-responses': responsesAdapter(server) };
  return { adapters, transport, secrets: [apiKey] };
}
