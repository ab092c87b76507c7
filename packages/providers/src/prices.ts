import type { Price, Rates } from '@daa/spec';
import { calcPrice, type ModelPrice, type PriceCalculationResult } from '@pydantic/genai-prices';

/** These say nothing of who bills the call, though the catalogue would match some of them to a vendor. */
const UNLISTED_PROVIDERS = new Set(['openai-compatible', 'local']);

function entryFor(provider: string, modelId: string, timestamp?: Date): PriceCalculationResult {
  if (UNLISTED_PROVIDERS.has(provider)) return null;
  const source = provider.includes('://') ? { providerApiUrl: provider } : { providerId: provider };
  return calcPrice({}, modelId, { ...source, timestamp });
}

/**
 * A model's price in the bundled catalogue, or undefined where it is not listed.
 * `provider` is a vendor's name, such as `anthropic`, or the base URL of a hosted service.
 */
export function lookUpPrice(provider: string, modelId: string, at?: Date): Price | undefined {
  const listed = entryFor(provider, modelId, at)?.model_price;
  if (listed?.input_mtok === undefined || listed.output_mtok === undefined) return undefined;
  const starts = Object.values(listed).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [],
  );
  const tiers = [...new Set(starts)]
    .sort((first, second) => first - second)
    .map((aboveTokens) => ({ aboveTokens, ...ratesAbove(aboveTokens, listed) }));
  return { ...ratesAbove(0, listed), ...(tiers.length > 0 && { tiers }) };
}

export function lookUpContextTokens(provider: string, modelId: string): number | undefined {
  return entryFor(provider, modelId)?.model.context_window;
}

/** For a model that writes nothing, such as one for embeddings. */
export function lookUpInputRate(provider: string, modelId: string): number | undefined {
  const listed = entryFor(provider, modelId)?.model_price;
  return listed?.input_mtok === undefined ? undefined : ratesAbove(0, listed).input;
}

export type MediaRates = Record<'audioInput' | 'audioOutput' | 'imageOutput', number>;

/** High rates stand for those of a model that the catalogue does not list. */
const UNLISTED_MEDIA_RATES: MediaRates = { audioInput: 40, audioOutput: 80, imageOutput: 120 };

/** A listed model that has no such rate bills those tokens as text, which is given as 0. */
export function lookUpMediaRates(provider: string, modelId: string): MediaRates {
  const listed = entryFor(provider, modelId)?.model_price;
  if (!listed) return UNLISTED_MEDIA_RATES;
  const rateOf = (key: string): number => (typeof listed[key] === 'object' ? listed[key].base : (listed[key] ?? 0));
  return {
    audioInput: rateOf('input_audio_mtok'),
    audioOutput: rateOf('output_audio_mtok'),
    imageOutput: rateOf('output_image_mtok'),
  };
}

const RATE_KEYS: Record<keyof Rates, string> = {
  input: 'input_mtok',
  output: 'output_mtok',
  cachedInput: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  longCacheWrite: 'cache_write_1h_mtok',
};

function ratesAbove(tokens: number, listed: ModelPrice): Rates {
  const rates: Rates = { input: 0, output: 0 };
  for (const [name, key] of Object.entries(RATE_KEYS) as [keyof Rates, string][]) {
    const rate = listed[key];
    if (rate === undefined) continue;
    rates[name] =
      typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => start <= tokens)?.price ?? rate.base);
  }
  return rates;
}
