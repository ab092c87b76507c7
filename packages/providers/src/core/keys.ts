import type { Failure } from './failures.ts';
import type { VendorSettings } from './settings.ts';

const KEY_SHAPES = /\b(sk-[\w*-]{8,}|AIza[\w-]{20,})/g;
/** In a refusal to authenticate, a long word with a digit in it may be a key that only a user's own client knows. */
const POSSIBLE_KEY = /[\w*-]{16,}/g;
/** Anything shorter is a stand-in such as "none", and hiding it would garble messages. */
const SHORTEST_SECRET = 6;
const MAX_MESSAGE_LENGTH = 1000;
const HIDDEN = '[hidden]';

/** The key in the settings, or else in the first of the vendor's variables that is set. */
export function requireKey(given: string | undefined, ...variables: string[]): string {
  const key = [given, ...variables.map((variable) => process.env[variable])].find((value) => value?.trim());
  if (!key) throw new Error(`no API key. Set ${variables.join(' or ')}, or pass apiKey`);
  return key.trim();
}

export function secretsIn({ apiKey, headers = {}, baseUrl }: VendorSettings<unknown>): (string | undefined)[] {
  return [apiKey, ...Object.values(headers), ...(baseUrl ? new URL(baseUrl).searchParams.values() : [])];
}

/** Servers quote a wrong key back, and can answer with a whole web page. */
export function fitToShow({ message, fault }: Failure, secrets: (string | null | undefined)[]): string {
  let shown = message.replace(KEY_SHAPES, HIDDEN);
  for (const word of secrets.flatMap((secret) => secret?.split(/\s+/) ?? []))
    if (word.length >= SHORTEST_SECRET) shown = shown.replaceAll(word, HIDDEN);
  if (fault === 'auth') shown = shown.replace(POSSIBLE_KEY, (word) => (/\d/.test(word) ? HIDDEN : word));
  return shown.slice(0, MAX_MESSAGE_LENGTH);
}
