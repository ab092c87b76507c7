import OpenAI from 'openai';
import { patientFetch } from '../core/patient-fetch.ts';
import { leanFetch } from './lean-fetch.ts';

type HeaderList = Record<string, string> | undefined;

export function vendorClient(baseURL: string, apiKey: string, defaultHeaders: HeaderList): OpenAI {
  return new OpenAI({ baseURL, apiKey, defaultHeaders, fetch: patientFetch });
}

/** A client that sends only the given headers, and so none of those that the SDK reads from the environment. */
export function compatibleClient(baseURL: string, apiKey: string | undefined, extra: HeaderList): OpenAI {
  const headers = new Headers({ 'content-type': 'application/json', 'user-agent': 'daa' });
  if (apiKey) headers.set('authorization', `Bearer ${apiKey}`);
  for (const [name, value] of Object.entries(extra ?? {})) headers.set(name, value);
  return new OpenAI({ baseURL, apiKey: apiKey || 'none', fetch: leanFetch(Object.fromEntries(headers)) });
}
