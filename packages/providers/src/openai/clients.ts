import OpenAI from 'openai';

type HeaderList = Record<string, string> | undefined;

export function vendorClient(baseURL: string, apiKey: string, defaultHeaders: HeaderList): OpenAI {
  return new OpenAI({ baseURL, apiKey, defaultHeaders, adminAPIKey: null });
}

/** A client that sends only the given headers, and so none of those that the SDK reads from the environment. */
export function compatibleClient(baseURL: string, apiKey: string | undefined, extra: HeaderList): OpenAI {
  const headers = {
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...extra,
  };
  return new OpenAI({ baseURL, apiKey: apiKey || 'none', fetch: (url, init) => fetch(url, { ...init, headers }) });
}
