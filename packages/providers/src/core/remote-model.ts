import type { Capabilities, Embeddings, Model, Price } from '@daa/spec';
import { lookUpContextTokens, lookUpPrice } from '../prices.ts';
import type { Line } from './adapter.ts';
import { Caller } from './caller.ts';
import { embeddingsOf } from './embeddings.ts';
import { checkSettings, type VendorSettings } from './settings.ts';

export interface Provider extends Line {
  provider: string;
  modelId: string;
  capabilities: Partial<Capabilities>;
  embeds?: Embeddings['api'];
}

/** Prices change with the date, and some with the hour. */
const PRICE_LIFETIME_MS = 60_000;

/** A model behind a vendor's API. */
export function remoteModel(source: Provider, settings: VendorSettings<unknown>): Model {
  const { provider, modelId, listedUnder, embeds } = source;
  checkSettings(modelId, settings);
  const overrides = Object.entries(settings.capabilities ?? {}).filter(([, value]) => value !== undefined);
  let listed: { price: Price | undefined; until: number } | undefined;
  const model: Model = {
    name: settings.name ?? modelId,
    provider,
    modelId,
    capabilities: {
      tools: true,
      images: true,
      structuredOutput: true,
      contextTokens: lookUpContextTokens(listedUnder, modelId),
      ...source.capabilities,
      ...Object.fromEntries(overrides),
    },
    get price() {
      if (settings.price) return settings.price;
      if (!listed || Date.now() > listed.until)
        listed = { price: lookUpPrice(listedUnder, modelId), until: Date.now() + PRICE_LIFETIME_MS };
      return listed.price;
    },
    embeddings: embeds && embeddingsOf(embeds, listedUnder, (...call) => caller.post(...call)),
    declines: (request) => caller.declines(request),
    countTokens: (request, signal) => caller.countTokens(request, signal),
    generate: (request, options = {}) => caller.generate(request, options),
  };
  const caller: Caller = new Caller(model, settings, source);
  return model;
}
