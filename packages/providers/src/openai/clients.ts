import OpenAI from 'openai';
import { request } from 'undici';
import { NO_TIMEOUTS, patientFetch } from '../core/patient-fetch.ts';
import { LONGEST_TIMEOUT_MS } from '../core/settings.ts';

type HeaderList = Record<string, string>;
type BuildRequest = OpenAI['buildRequest'];

export function vendorClient(baseURL: string, apiKey: string, defaultHeaders: HeaderList | undefined): OpenAI {
  return new OpenAI({ baseURL, apiKey, defaultHeaders, fetch: patientFetch });
}

/**
 * The SDK's client for a server that is not OpenAI's. It sends only the headers given here, and so no key, organisation
 * or custom header from the environment. It also skips `fetch`, whose web streams cost a gateway most of its time.
 */
export class CompatibleClient extends OpenAI {
  readonly #headers: HeaderList;

  constructor(baseURL: string, apiKey: string | undefined, extraHeaders: HeaderList = {}) {
    super({ baseURL, apiKey: apiKey || 'none', logLevel: 'off' });
    const headers = new Headers({ 'content-type': 'application/json', 'user-agent': 'daa' });
    if (apiKey) headers.set('authorization', `Bearer ${apiKey}`);
    for (const [name, value] of Object.entries(extraHeaders)) headers.set(name, value);
    this.#headers = Object.fromEntries(headers);
  }

  override buildRequest({ path, body, signal }: Parameters<BuildRequest>[0]): ReturnType<BuildRequest> {
    const req = { method: 'POST', body: JSON.stringify(body), signal } as Awaited<ReturnType<BuildRequest>>['req'];
    return Promise.resolve({ req, url: this.buildURL(path, undefined), timeout: LONGEST_TIMEOUT_MS });
  }

  /** Uses undici's global dispatcher, as `fetch` does, and so the process's proxy settings. */
  override async fetchWithTimeout(url: string, { body: sent, signal }: RequestInit = {}): Promise<Response> {
    const options = { method: 'POST', headers: this.#headers, body: sent as string, signal, ...NO_TIMEOUTS };
    const { statusCode: status, headers, body } = await request(url, options);
    if (status >= 300) return new Response(await body.text(), { status, headers: headers as HeaderList });
    // All that is read of a successful response.
    const get = (name: string): unknown => headers[name] ?? null;
    return { ok: true, status, url, headers: { get }, body, json: () => body.json() } as unknown as Response;
  }
}
