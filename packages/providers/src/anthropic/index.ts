import type Anthropic from '@anthropic-ai/sdk';
import { importOptional, type Model } from '@daa/spec';
import type { Connection } from '../core/adapter.ts';
import { requireKey } from '../core/keys.ts';
import { remoteModel } from '../core/remote-model.ts';
import type { VendorSettings } from '../core/settings.ts';
import { outputLimitOf } from './models.ts';

export type AnthropicSettings = VendorSettings<Anthropic>;

const ANTHROPIC_URL = 'https://api.anthropic.com';

/** A Claude model. The key is `ANTHROPIC_API_KEY` unless one is given. */
export function anthropic(modelId: string, settings: AnthropicSettings = {}): Model {
  const connect = async (): Promise<Connection> => {
    const { createClient, messagesAdapter } = await importOptional(
      () => import('./adapter.ts'),
      'npm install @anthropic-ai/sdk',
    );
    const { baseUrl = ANTHROPIC_URL, apiKey, headers } = settings;
    const client = settings.client ?? createClient(baseUrl, requireKey(apiKey, 'ANTHROPIC_API_KEY'), headers);
    const adapter = messagesAdapter(client, modelId);
    return { adapterFor: () => adapter, secrets: [client.apiKey, client.authToken] };
  };
  const capabilities = { maxOutputTokens: outputLimitOf(modelId) };
  return remoteModel({ provider: 'anthropic', modelId, capabilities, connect }, settings);
}
