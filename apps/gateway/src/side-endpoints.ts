import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Hono } from 'hono';
import { serveEmbeddings } from './embeddings.ts';
import { serveCall } from './exchange.ts';
import { chat } from './protocols/chat/index.ts';
import { gemini } from './protocols/gemini.ts';
import { messagesCount } from './protocols/messages/index.ts';
import type { Protocol } from './protocols/protocol.ts';
import { responses } from './protocols/responses/index.ts';
import type { Service } from './service.ts';
import { serveCount } from './token-counts.ts';

const GEMINI_CALL =
  /^(?:models\/)?(.+):(generateContent|streamGenerateContent|countTokens|embedContent|batchEmbedContents)$/;

/** Adds Gemini's endpoints, embeddings and token counts. */
export function addSideEndpoints(app: Hono<{ Bindings: HttpBindings }>, service: Service): void {
  const post = (path: string, serve: (bindings: HttpBindings) => Promise<void>): unknown =>
    app.post(path, ({ env }) => serve(env).then(() => RESPONSE_ALREADY_SENT));

  post('/v1/embeddings', (env) => serveEmbeddings(service, chat, env));
  post('/v1/messages/count_tokens', (env) =>
    serveCount(service, messagesCount, env, (input_tokens) => ({ input_tokens })),
  );
  post('/v1/responses/input_tokens', (env) =>
    serveCount(service, responses, env, (input_tokens) => ({ object: 'response.input_tokens', input_tokens })),
  );

  // A client whose base URL ends in /v1 adds its own version after that.
  for (const root of ['/v1', '/v1beta', '/v1alpha', '/v1/v1beta']) {
    app.post(`${root}/models/:call{.+}`, async (context) => {
      const { env, req } = context;
      const [, model, action] = GEMINI_CALL.exec(req.param('call')) ?? [];
      if (!model) return context.notFound();
      env.incoming.headers['x-goog-api-key'] ??= req.query('key');
      const protocol = gemini(
        model,
        action !== 'streamGenerateContent' ? 'whole' : req.query('alt') === 'sse' ? 'events' : 'list',
      );
      if (action === 'countTokens')
        await serveCount(service, unwrapping(protocol), env, (totalTokens) => ({ totalTokens }));
      else if (action?.includes('mbedContent')) await serveEmbeddings(service, protocol, env, model);
      else await serveCall(service, protocol, env);
      return RESPONSE_ALREADY_SENT;
    });
  }
}

/** Gemini counts either bare contents, or a whole request in a field of its own. */
function unwrapping(protocol: Protocol): Protocol {
  return {
    ...protocol,
    read: (body, ...rest) =>
      protocol.read((body as { generateContentRequest?: unknown } | null)?.generateContentRequest ?? body, ...rest),
  };
}
