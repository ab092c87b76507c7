import type { HttpBindings } from '@hono/node-server';
import { validate } from '@daa/io';
import { withoutCredentials } from '@daa/providers/requests';
import { DaaError, estimateTextTokens, ModelError, type Embeddings, type Model } from '@daa/spec';
import { z } from 'zod';
import { admit } from './admit.ts';
import { sendJson } from './http/body.ts';
import { Fault } from './http/fault.ts';
import type { Protocol } from './protocols/protocol.ts';
import type { Service } from './service.ts';
import { checkReferences } from './state/references.ts';

/** USD per million tokens. It is above every embedding model of OpenAI's and Google's that reads text. */
const UNLISTED_RATE = 0.25;

const openAiBody = z.looseObject({ model: z.string().min(1), input: z.union([z.string(), z.array(z.unknown())]) });
const googleBody = z.looseObject({ requests: z.array(z.looseObject({})).optional() });

/** Passes a request for embeddings to a vendor of the pool's. Google's paths name the model, and OpenAI's bodies do. */
export function serveEmbeddings(
  service: Service,
  protocol: Protocol,
  bindings: HttpBindings,
  pathModel?: string,
): Promise<void> {
  return admit(
    service,
    { ...protocol, name: 'embeddings' },
    bindings,
    async ({ client, body: json, memory, signal }) => {
      const { modelId, body } = readBody(json, pathModel);
      if (service.access.isShared) await checkReferences({ messages: [], vendorFields: { google: body } }, memory);
      const { host, embeddings } = vendorFor(service.pool, pathModel ? 'google' : 'openai', modelId);
      const rate = embeddings.priceOf(modelId) ?? (host.modelId === modelId ? host.price?.input : undefined);
      // A token is at least one byte.
      const text = JSON.stringify(body);
      const mostUsd = (Buffer.byteLength(text) * (rate ?? UNLISTED_RATE)) / 1e6;
      const budget = service.budgets.of(`key:${client.name}`);
      const hold = await budget?.reserve(mostUsd);
      if (budget && !hold)
        throw new DaaError('budget-exceeded', 'The budget has less left than these embeddings could cost');

      const book = async (tokens: number | undefined): Promise<number | undefined> => {
        const costOf = (count: number, usd: number): number => (count * usd) / 1e6;
        const costUsd = rate === undefined ? undefined : costOf(tokens ?? estimateTextTokens(text), rate);
        if (tokens !== 0)
          service.observer.charge({ client: client.name }, rate === undefined ? host.name : modelId, costUsd);
        await hold?.settle(tokens === undefined ? mostUsd : costOf(tokens, rate ?? UNLISTED_RATE));
        return costUsd;
      };
      const { reply, tokens } = await embeddings.embed(modelId, body, signal).catch(async (error: unknown) => {
        await book(error instanceof ModelError && !error.usage ? 0 : undefined);
        throw error;
      });
      const costUsd = await book(tokens);
      sendJson(bindings.outgoing, 200, reply, { 'x-daa-cost-usd': costUsd?.toFixed(9) ?? 'unknown' });
    },
  );
}

function readBody(json: unknown, pathModel: string | undefined): { modelId: string; body: Record<string, unknown> } {
  if (pathModel) return { modelId: pathModel, body: withoutCredentials(validate(googleBody, json, 'request')) };
  const body = validate(openAiBody, json, 'request');
  return { modelId: body.model, body: withoutCredentials(body) };
}

/** The server of a model by that id, or else the first vendor that lists it, or else the first that speaks the API. */
function vendorFor(
  pool: readonly Model[],
  api: Embeddings['api'],
  modelId: string,
): { host: Model; embeddings: Embeddings } {
  const hosts = pool.filter((model) => model.embeddings?.api === api);
  const host =
    hosts.find((model) => model.modelId === modelId) ??
    hosts.find((model) => model.embeddings?.priceOf(modelId) !== undefined) ??
    hosts[0];
  if (host) return { host, embeddings: host.embeddings! };
  const providers = api === 'google' ? '"google"' : '"openai" or "openai-compatible"';
  throw new Fault(
    404,
    'model_not_found',
    `Embeddings need a model in the pool whose provider is ${providers}.`,
    'model',
  );
}
