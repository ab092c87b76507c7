import type { Capabilities, Model, Price } from '@daa/spec';
import { lookUpContextTokens, lookUpPrice } from '../prices.ts';
import type { Connection } from './adapter.ts';
import { Caller } from './caller.ts';
import { checkSettings, type VendorSettings } from './settings.ts';

export interface Provider {
  provider: string;
  modelId: string;
  /** The vendor's name or base URL under which the catalogue lists the model. The provider by default. */
  listedUnder?: string;
  capabilities: Partial<Capabilities>;
  /** Whether it can read a conversation that OpenAI's Responses API stores. */
  readsStoredResponses?: boolean;
  /** Loads the SDK and makes a client, on first use. */
  connect: () => Promise<Connection>;
}

/** Prices change with the date, and some with the hour. */
const PRICE_LIFETIME_MS = 60_000;

/** A model behind a vendor's API. */
export function remoteModel(source: Provider, settings: VendorSettings<unknown>): Model {
  const { provider, modelId, listedUnder = provider } = source;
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
    declines(request) {
      const fields = request.vendorFields?.['openai-responses'];
      const isStored = fields?.previous_response_id ?? fields?.conversation;
      return isStored && !source.readsStoredResponses
        ? 'the history is stored at another vendor'
        : caller.declines(request);
    },
    generate: (request, options = {}) => caller.generate(request, options),
  };
  const caller = new Caller(model, settings, source.connect);
  return model;
}
