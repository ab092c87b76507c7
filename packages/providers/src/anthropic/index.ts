import type Anthropic from '@anthropic-ai/sdk';
import { importOptional, type Model } from '@daa/spec';
import { remoteModel } from '../core/remote-model.ts';
import type { VendorSettings } from '../core/settings.ts';
import { outputLimitOf } from './models.ts';

export type AnthropicSettings = VendorSettings<Anthropic>;

/** A Claude model. The key is `ANTHROPIC_API_KEY` unless one is given. */
export function anthropic(modelId: string, settings: AnthropicSettings = {}): Model {
  return remoteModel(
    {
      provider: 'anthropic',
      listedUnder: 'anthropic',
      modelId,
      capabilities: { maxOutputTokens: outputLimitOf(modelId) },
      apiFor: () => 'anthropic',
      async connect() {
        const { connect } = await importOptional(() => import('./adapter.ts'), 'npm install @anthropic-ai/sdk');
        return connect(modelId, settings);
      },
    },
    settings,
  );
}
