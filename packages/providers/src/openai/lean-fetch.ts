import { request } from 'undici';
import { NO_TIMEOUTS } from '../core/patient-fetch.ts';

export function leanFetch(headers: Record<string, string>): typeof fetch {
  return async (url, init) => {
    const reply = await request(url as string, {
      method: 'POST',
      headers,
      body: init?.body as string,
      signal: init?.signal,
      ...NO_TIMEOUTS,
    });
    const replyHeaders = new Headers(reply.headers as Record<string, string>);
    if (reply.statusCode !== 200)
      return new Response(await reply.body.text(), { status: reply.statusCode, headers: replyHeaders });
    return {
      ok: true,
      status: 200,
      url,
      headers: replyHeaders,
      body: reply.body,
      text: () => reply.body.text(),
    } as unknown as Response;
  };
}
