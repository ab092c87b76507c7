import Anthropic from '@anthropic-ai/sdk';
import type { Adapter, Connection, Sending } from '../core/adapter.ts';
import { valuesOf } from '../core/features.ts';
import { directTransport } from '../core/http.ts';
import { otherFields } from '../core/json.ts';
import { requireKey } from '../core/keys.ts';
import { isThinking } from '../core/native-turns.ts';
import { endpointOf, type VendorSettings } from '../core/settings.ts';
import { clientTransport, headersOf, type Transport } from '../core/transport.ts';
import { lackedFeatures } from './models.ts';
import { MessageReader } from './reply.ts';
import { encodeRequest } from './request.ts';
import { strictSchema } from './schema.ts';

/** As in the SDK's beta client, `betas` goes in a header. */
type Body = Anthropic.MessageCreateParams & { betas?: string[] };

const ANTHROPIC_URL = 'https://api.anthropic.com';
const PATH = '/v1/messages';
const NOT_COUNTED = [
  'max_tokens',
  'stream',
  'stop_sequences',
  'temperature',
  'top_p',
  'top_k',
  'metadata',
  'service_tier',
];

export async function connect(modelId: string, settings: VendorSettings<Anthropic>): Promise<Connection> {
  const { baseUrl = ANTHROPIC_URL, apiKey, headers: defaultHeaders } = settings;
  // The paths have /v1 in them, though most other base URLs end in it.
  const baseURL = baseUrl.replace(/\/v1\/?$/, '');
  const client =
    settings.client ?? new Anthropic({ baseURL, apiKey: requireKey(apiKey, 'ANTHROPIC_API_KEY'), defaultHeaders });
  const transport = settings.client ? clientTransport(client) : directTransport(baseURL, await headersOf(client));
  return { adapters: { anthropic: messagesAdapter(transport, modelId) }, secrets: [client.apiKey, client.authToken] };
}

function withBetas(sending: Sending, betas: string[] | undefined): Sending {
  return betas?.length ? { ...sending, headers: { ...sending.headers, 'anthropic-beta': betas.join() } } : sending;
}

function messagesAdapter(transport: Transport, modelId: string): Adapter<Body> {
  return {
    api: 'anthropic',
    endpoint: endpointOf(transport.baseUrl),
    callIds: /^[\w-]{1,64}$/,
    hasRichResults: true,
    lacks(request) {
      const lacked = lackedFeatures(modelId, request);
      return request.responseFormat && !strictSchema(request.responseFormat.schema)
        ? [...lacked, 'responseFormat']
        : lacked;
    },
    salvage: (blocks) => blocks.filter((block) => !isThinking(block)),
    encode(request, plan) {
      const body: Body = encodeRequest(modelId, request, plan);
      body.betas &&= body.betas.filter((beta) => !valuesOf(plan.without, 'beta').includes(beta));
      return body;
    },
    async send({ betas, ...body }, draft, sending) {
      const reader = new MessageReader(draft);
      if (!body.stream) return reader.readWhole(await transport.post(PATH, body, withBetas(sending, betas)));
      await transport.stream(PATH, body, withBetas(sending, betas), reader.readEvent);
    },
    async countTokens({ betas, ...body }, sending) {
      const prompt = otherFields(body, NOT_COUNTED)!;
      return (
        await transport.post<Anthropic.MessageTokensCount>(`${PATH}/count_tokens`, prompt, withBetas(sending, betas))
      ).input_tokens;
    },
  };
}
