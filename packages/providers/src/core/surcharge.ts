import { costOf, rateFactorOf, type Price, type Usage } from '@daa/spec';
import { lookUpMediaRates, lookUpPrice, type MediaRates } from '../prices.ts';
import type { Json } from './json.ts';

/** What a reply shows that has a price of its own. */
export interface Extras {
  /** For the tools that the vendor ran. */
  feesUsd?: number;
  /** The tier, speed or region that served the call, under the names that requests use. */
  service?: Json;
  /** Tokens within the usage that are dearer than text. */
  mediaTokens?: Partial<Record<keyof MediaRates, number>>;
  /** Calls that the vendor made on the side, as to compact the history or to ask an advisor. */
  sideCalls?: { model?: string; usage: Usage }[];
  /** The whole bill, from a router that gives one. */
  billedUsd?: number;
}

interface Listing {
  price: Price;
  listedUnder: string;
  modelId: string;
}

/** `asked` are the request's fields for the API that served it. */
export function surchargeOf(usage: Usage, extras: Extras, asked: Json | undefined, listing: Listing): number {
  const { price, listedUnder, modelId } = listing;
  const { feesUsd = 0, service, mediaTokens = {}, sideCalls = [], billedUsd = 0 } = extras;
  const plainUsd = costOf(price, usage);
  let usd = plainUsd;
  for (const [kind, tokens = 0] of Object.entries(mediaTokens) as [keyof MediaRates, number | undefined][]) {
    const textRate = kind === 'audioInput' ? price.input : price.output;
    if (tokens > 0) usd += (tokens * Math.max(0, lookUpMediaRates(listedUnder, modelId)[kind] - textRate)) / 1e6;
  }
  for (const call of sideCalls)
    usd += costOf((call.model && lookUpPrice(listedUnder, call.model)) || price, call.usage);
  const factor = asked || service ? rateFactorOf({ ...asked, ...service }) : 1;
  return Math.max(usd * factor + feesUsd, billedUsd) - plainUsd;
}
