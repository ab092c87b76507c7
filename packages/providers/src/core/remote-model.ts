import { setTimeout as sleep } from 'node:timers/promises';
import {
  costOf,
  DaaError,
  errorMessage,
  ModelError,
  type Answer,
  type AssistantMessage,
  type CallOptions,
  type Capabilities,
  type Model,
  type ModelRequest,
  type NativeTurn,
  type Price,
} from '@daa/spec';
import { LRUCache } from 'lru-cache';
import { lookUpContextTokens, lookUpPrice } from '../prices.ts';
import type { Adapter, Connection } from './adapter.ts';
import { ABORTED, attempt } from './attempt.ts';
import { Draft } from './draft.ts';
import { fitToShow, type Failure } from './failures.ts';
import { leaveOut, rejectedFeature, type Feature } from './features.ts';
import { handOver } from './history.ts';
import { LearnedLimits } from './learned-limits.ts';
import { isOwnTurn, TurnMemory } from './native-turns.ts';
import { checkSettings, type VendorSettings } from './settings.ts';
import { StopFilter } from './stop-filter.ts';

export interface Provider {
  provider: string;
  modelId: string;
  /** The vendor's name or base URL under which the catalogue lists the model. The provider by default. */
  listedUnder?: string;
  capabilities: Partial<Capabilities>;
  /** Loads the SDK and makes a client, on first use. */
  connect(): Promise<Connection>;
}

const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_RETRIES = 2;
const FIRST_BACKOFF_MS = 400;
const LONGEST_BACKOFF_MS = 8000;
/** A server that asks for a longer wait fails the call at once, so that another model can take it. */
const LONGEST_RETRY_AFTER_MS = 60_000;
/** Prices change with the date, and some with the hour. */
const PRICE_LIFETIME_MS = 60_000;
const REMEMBERED_EFFORTS = 32;

/** A model behind a vendor's API. */
export function remoteModel(source: Provider, settings: VendorSettings<unknown>): Model {
  const { provider, modelId, listedUnder = provider } = source;
  checkSettings(modelId, settings);
  const { name = modelId, timeoutMs = DEFAULT_TIMEOUT_MS, maxRetries = DEFAULT_RETRIES } = settings;
  const capabilities: Capabilities = {
    tools: true,
    images: true,
    structuredOutput: true,
    contextTokens: lookUpContextTokens(listedUnder, modelId),
    ...source.capabilities,
    ...settings.capabilities,
  };
  const turns = new TurnMemory();
  const limits = new LearnedLimits((message) => nativeFor(message, lastAdapter) !== undefined);
  /** What the server has rejected, by API and reasoning effort, since both change what a model takes. */
  const rejected = new LRUCache<string, Feature[]>({ max: REMEMBERED_EFFORTS });
  let connection: Connection | undefined;
  let lastAdapter: Adapter | undefined;
  let listed: { price: Price | undefined; until: number } | undefined;

  function currentPrice(): Price | undefined {
    if (settings.price) return settings.price;
    if (!listed || Date.now() > listed.until)
      listed = { price: lookUpPrice(listedUnder, modelId), until: Date.now() + PRICE_LIFETIME_MS };
    return listed.price;
  }

  function nativeFor(message: AssistantMessage, adapter: Adapter | undefined): NativeTurn | undefined {
    const turn = message.native ?? turns.recall(message);
    if (!turn || !adapter) return undefined;
    return isOwnTurn(turn, adapter.api, adapter.endpoint, modelId) ? turn : adapter.salvage?.(turn);
  }

  function errorOf({ message, fault, status, isBilled }: Failure, draft?: Draft): ModelError {
    const secrets = [settings.apiKey, ...Object.values(settings.headers ?? {}), ...(connection?.secrets ?? [])];
    const usage = isBilled ? draft?.estimateUsage() : undefined;
    return new ModelError(fitToShow(message, secrets), { model: name, fault, status, usage });
  }

  async function connect(): Promise<Connection> {
    try {
      return await source.connect();
    } catch (error) {
      throw error instanceof DaaError
        ? error
        : errorOf({ fault: 'auth', message: errorMessage(error), isBilled: false });
    }
  }

  function encode(request: ModelRequest, adapter: Adapter, without: Set<Feature>, stream: boolean): Encoded {
    try {
      const handed = handOver(request, {
        callIds: adapter.callIds,
        nativeFor: (message) => (without.has('nativeTurns') ? undefined : nativeFor(message, adapter)),
      });
      return { handed, body: adapter.encode(leaveOut(handed, without), { stream, without }) };
    } catch (error) {
      throw errorOf({ fault: 'bad-request', message: errorMessage(error), isBilled: false });
    }
  }

  async function generate(asked: ModelRequest, { signal, onDelta }: CallOptions = {}): Promise<Answer> {
    connection ??= await connect();
    const startedAt = performance.now();
    const request = clampOutput(asked, capabilities.maxOutputTokens);
    const adapter = (lastAdapter = connection.adapterFor(request));
    const situation = `${adapter.api} ${request.reasoningEffort}`;
    const without = new Set([...adapter.lacks(request), ...(rejected.get(situation) ?? [])]);
    const known = without.size;

    for (let retries = 0; ;) {
      const { handed, body } = encode(request, adapter, without, onDelta !== undefined);
      const draft = new Draft(request, without.has('stop') && request.stop ? new StopFilter(request.stop) : undefined);
      draft.onDelta = onDelta;
      const outcome = await attempt((callSignal) => adapter.send(body, draft, callSignal), draft, timeoutMs, signal);

      if ('reply' in outcome) {
        const learned = [...without].slice(known).filter((feature) => feature !== 'nativeTurns');
        if (learned.length > 0) rejected.set(situation, [...new Set([...(rejected.get(situation) ?? []), ...learned])]);
        const price = currentPrice();
        const { api, endpoint } = adapter;
        const answer: Answer = {
          ...outcome.reply,
          costUsd: price && costOf(price, outcome.reply.usage),
          latencyMs: performance.now() - startedAt,
          native: draft.nativeBlocks && { api, endpoint, model: modelId, blocks: draft.nativeBlocks },
        };
        turns.remember(answer);
        return answer;
      }

      const { failure } = outcome;
      if (limits.learnFrom(failure)) throw errorOf({ ...failure, fault: 'bad-request' });
      const feature = failure.fault === 'bad-request' && rejectedFeature(failure.message, handed, without);
      if (feature) {
        without.add(feature);
        continue;
      }
      const waitMs = failure.retryAfterMs ?? backoffMs(retries);
      if (!failure.isTransient || retries++ >= maxRetries || waitMs > LONGEST_RETRY_AFTER_MS)
        throw errorOf(failure, draft);
      await sleep(waitMs, undefined, { signal }).catch(() => Promise.reject(errorOf(ABORTED)));
    }
  }

  return {
    name,
    provider,
    modelId,
    capabilities,
    get price() {
      return currentPrice();
    },
    declines: (request) => limits.declines(request),
    generate,
  };
}

interface Encoded {
  handed: ModelRequest;
  body: unknown;
}

function clampOutput(request: ModelRequest, limit = Infinity): ModelRequest {
  return (request.maxOutputTokens ?? 0) > limit ? { ...request, maxOutputTokens: limit } : request;
}

/** Doubles each time. The jitter keeps calls that failed together from returning together. */
function backoffMs(retries: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - Math.random() / 2);
}
