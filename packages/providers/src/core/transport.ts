import type { Sending } from './adapter.ts';
import { throwIfError } from './failures.ts';
import { LONGEST_TIMEOUT_MS } from './settings.ts';

/** Posts JSON to a vendor, with no retry. */
export interface Transport {
  baseUrl: string;
  post<Reply>(path: string, body: object, sending: Sending): Promise<Reply>;
  stream<Event>(path: string, body: object, sending: Sending, onEvent: (event: Event) => void): Promise<void>;
}

/** What OpenAI's and Anthropic's clients have in common. */
export interface SdkClient {
  baseURL: string;
  post(path: string, options: object): Promise<unknown> & { asResponse(): Promise<Response> };
  buildRequest(options: { method: 'post'; path: string }): Promise<{ req: { headers: Headers } }>;
}

// Naming the scheme keeps an admin key in the environment from being sent in place of OpenAI's API key.
const SDK_OPTIONS = { maxRetries: 0, timeout: LONGEST_TIMEOUT_MS, __security: { bearerAuth: true } };

export function parseReply<Reply>(text: string, contentType: unknown): Reply {
  let reply: Reply & { error?: unknown };
  try {
    reply = JSON.parse(text) as typeof reply;
  } catch (error) {
    throw String(contentType).includes('json') ? error : new SyntaxError('it is not JSON. Check baseUrl');
  }
  // A failed response of OpenAI's still tells what it cost.
  if (!(reply as { usage?: unknown } | null)?.usage) throwIfError(reply?.error);
  return reply;
}

/** Goes through a user's own client, which may sign each request, or route it to Azure, Bedrock or Vertex. */
export function clientTransport(client: SdkClient): Transport {
  return {
    baseUrl: client.baseURL,
    async post(path, body, sending) {
      const response = await client.post(path, { body, ...sending, ...SDK_OPTIONS }).asResponse();
      return parseReply(await response.text(), response.headers.get('content-type'));
    },
    async stream(path, body, sending, onEvent) {
      const events = await client.post(path, { body, stream: true, ...sending, ...SDK_OPTIONS });
      for await (const event of events as AsyncIterable<never>) onEvent(event);
    },
  };
}

/** The headers that a client with a fixed key sends with every request. */
export async function headersOf(client: SdkClient): Promise<Record<string, string>> {
  const { req } = await client.buildRequest({ method: 'post', path: '/', ...SDK_OPTIONS });
  return Object.fromEntries([...req.headers].filter(([name]) => !name.startsWith('x-stainless-')));
}
