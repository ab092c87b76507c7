// Requests go through undici's global dispatcher, as those of `fetch` do, and so keep the process's proxy settings.
import { createParser } from 'eventsource-parser';
import { getGlobalDispatcher, type Dispatcher } from 'undici';
import type { Sending } from './adapter.ts';
import { throwIfError, VendorError } from './failures.ts';
import { parseReply, type Transport } from './transport.ts';

/** Node gives up on a reply after five minutes, which a reasoning model can outlast. `timeoutMs` rules in its place. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

const dispatcher: Pick<Dispatcher, 'dispatch'> = {
  dispatch: (options, handler) => getGlobalDispatcher().dispatch({ ...options, ...NO_TIMEOUTS }, handler),
};

export function patientFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  return fetch(url, { ...init, dispatcher } as RequestInit);
}

/** Skips `fetch`, whose web streams would cost a gateway most of its time. */
export function directTransport(baseUrl: string, given: Record<string, string>): Transport {
  const { origin, pathname, search } = new URL(baseUrl);
  const root = pathname.replace(/\/$/, '');
  const own = Object.fromEntries(new Headers({ 'content-type': 'application/json', 'user-agent': 'daa' }));
  for (const [name, value] of Object.entries(given)) own[name.toLowerCase()] = value;

  async function send(path: string, body: object, { signal, headers }: Sending): Promise<Dispatcher.ResponseData> {
    const options = { origin, path: root + path + search, body: JSON.stringify(body), signal, ...NO_TIMEOUTS };
    let response: Dispatcher.ResponseData;
    try {
      response = await getGlobalDispatcher().request({ method: 'POST', headers: joined(own, headers), ...options });
    } catch (cause) {
      throw new Error('connection error', { cause });
    }
    if (response.statusCode < 300) return response;
    throw new VendorError(await response.body.text().catch(() => ''), response.statusCode, response.headers);
  }

  return {
    baseUrl,
    async post(path, body, sending) {
      const response = await send(path, body, sending);
      return parseReply(await response.body.text(), response.headers['content-type']);
    },
    async stream(path, body, sending, onEvent) {
      const response = await send(path, body, sending);
      const type = response.headers['content-type'];
      const parser = createParser({
        onEvent({ data }) {
          if (data === '' || data.startsWith('[DONE]')) return;
          const event = JSON.parse(data) as { error?: unknown };
          throwIfError(event.error);
          onEvent(event as never);
        },
      });
      const decoder = new TextDecoder();
      let unframed = '';
      for await (const bytes of response.body as AsyncIterable<Buffer>) {
        const text = decoder.decode(bytes, { stream: true });
        if (type?.includes('application/json')) unframed += text;
        parser.feed(text);
      }
      parser.feed('\n\n');
      // Some servers answer a request for a stream with an error in plain JSON, and a status of 200.
      if (unframed.startsWith('{')) parseReply(unframed, type);
    },
  };
}

/** A client's feature headers add to the operator's, and never replace them. */
function joined(own: Record<string, string>, added: Record<string, string> | undefined): Record<string, string> {
  if (!added) return own;
  const headers = { ...added, ...own };
  for (const name in added) if (name.endsWith('-beta') && own[name]) headers[name] += `,${added[name]}`;
  return headers;
}
