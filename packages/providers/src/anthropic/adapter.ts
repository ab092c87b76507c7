import Anthropic from '@anthropic-ai/sdk';
import { withVendorFields, type Adapter } from '../core/adapter.ts';
import { patientFetch } from '../core/patient-fetch.ts';
import { endpointOf, LONGEST_TIMEOUT_MS } from '../core/settings.ts';
import { lackedFeatures } from './models.ts';
import { readEvents, readMessage } from './reply.ts';
import { encodeRequest } from './request.ts';
import { strictSchema } from './schema.ts';

/** As in the SDK's beta client, `betas` goes in a header. */
type Body = Anthropic.MessageCreateParams & { betas?: string[] };

export function createClient(baseURL: string, apiKey: string, defaultHeaders?: Record<string, string>): Anthropic {
  // The SDK adds /v1 itself, though most other base URLs end in it.
  const root = baseURL.replace(/\/v1\/?$/, '');
  return new Anthropic({ baseURL: root, apiKey, defaultHeaders, fetch: patientFetch, streamIdleTimeout: null });
}

export function messagesAdapter(client: Anthropic, modelId: string): Adapter<Body> {
  return {
    api: 'anthropic',
    endpoint: endpointOf(client.baseURL),
    callIds: /^[\w-]{1,64}$/,
    lacks(request) {
      const lacked = lackedFeatures(modelId, request);
      return request.responseFormat && !strictSchema(request.responseFormat.schema)
        ? [...lacked, 'responseFormat']
        : lacked;
    },
    encode: (request, { stream }) =>
      withVendorFields(encodeRequest(modelId, request, stream), request.vendorFields?.anthropic),
    async send({ betas, ...body }, draft, signal) {
      const headers = betas && { 'anthropic-beta': betas.join() };
      const options = { signal, headers, maxRetries: 0, timeout: LONGEST_TIMEOUT_MS };
      if (body.stream) await readEvents(await client.messages.create(body, options), draft);
      else readMessage(await client.messages.create(body, options), draft);
    },
  };
}
