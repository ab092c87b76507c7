import { InputError, type Capabilities, type Price } from '@daa/spec';

export interface ModelSettings {
  /** The name in the pool, in recordings and in policies. The model's id by default. */
  name?: string;
  /** Replaces the catalogue's price. */
  price?: Price;
  capabilities?: Partial<Capabilities>;
  /** The longest wait for a reply, or for the next piece of a stream. Ten minutes by default. */
  timeoutMs?: number;
  /** How often a call that was turned away unbilled is sent again. Two by default. */
  maxRetries?: number;
  /** Set to false to add no cache marks to a request for Claude. */
  cacheMarks?: boolean;
}

export interface VendorSettings<Client> extends ModelSettings {
  apiKey?: string;
  baseUrl?: string;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** A client of the vendor's SDK, used in place of `apiKey`, `baseUrl` and `headers`. */
  client?: Client;
}

/** Timers overflow past this. It is given to the SDKs so that their own time-outs never come first. */
export const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export function checkSettings(modelId: string, settings: VendorSettings<unknown>): void {
  if (typeof modelId !== 'string' || modelId.trim() === '') throw new InputError('A model id must not be empty');
  const { name = modelId, timeoutMs = 1, maxRetries = 0, price, baseUrl } = settings;
  const demand = (holds: boolean, rule: string): void => {
    if (!holds) throw new InputError(`Model "${name}": ${rule}`);
  };
  demand(timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS, `timeoutMs must be from 1 to ${LONGEST_TIMEOUT_MS}`);
  demand(Number.isInteger(maxRetries) && maxRetries >= 0, 'maxRetries must be a whole number, 0 or more');
  for (const { input, output, cachedInput = 0, cacheWrite = 0, longCacheWrite = 0 } of price
    ? [price, ...(price.tiers ?? [])]
    : []) {
    const rates = [input, output, cachedInput, cacheWrite, longCacheWrite];
    const areValid = rates.every((rate) => Number.isFinite(rate) && rate >= 0);
    demand(areValid, 'price needs input and output rates of 0 or more, in USD per million tokens');
  }
  if (baseUrl === undefined) return;
  const url = URL.parse(baseUrl);
  demand(url?.protocol === 'http:' || url?.protocol === 'https:', 'baseUrl must begin with http:// or https://');
  demand(!url?.username && !url?.password, 'baseUrl must not hold credentials: use apiKey or headers');
}

/** Names a server in a native turn. The query is left out, since it may hold a key. */
export function endpointOf(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/\/$/, '');
}
