import { setTimeout as sleep } from 'node:timers/promises';
import {
  costOf,
  DaaError,
  errorMessage,
  ModelError,
  type Answer,
  type AssistantMessage,
  type CallOptions,
  type Model,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import type { Adapter, Connection, Plan } from './adapter.ts';
import { ABORTED, attempt } from './attempt.ts';
import { Draft, type Reply } from './draft.ts';
import type { Failure } from './failures.ts';
import { leaveOut, rejectedFeature } from './features.ts';
import { handOver } from './history.ts';
import { fitToShow, secretsIn } from './keys.ts';
import { LearnedLimits } from './learned-limits.ts';
import { isOwnTurn, TurnMemory } from './native-turns.ts';
import type { VendorSettings } from './settings.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_RETRIES = 2;
const FIRST_BACKOFF_MS = 400;
const LONGEST_BACKOFF_MS = 8000;
/** A server that asks for a longer wait fails the call at once, so that another model can take it. */
const LONGEST_RETRY_AFTER_MS = 60_000;

/** Gets one model's answers. This is the only layer of transport retry: the SDKs' own are turned off. */
export class Caller {
  readonly #model: Model;
  readonly #settings: VendorSettings<unknown>;
  readonly #connect: () => Promise<Connection>;
  readonly #turns = new TurnMemory();
  readonly #limits = new LearnedLimits();
  #connection: Connection | undefined;

  constructor(model: Model, settings: VendorSettings<unknown>, connect: () => Promise<Connection>) {
    this.#model = model;
    this.#settings = settings;
    this.#connect = connect;
  }

  declines(request: ModelRequest): string | undefined {
    const connection = this.#connection;
    if (!connection) return undefined;
    return this.#limits.declines(request, (message) => this.#nativeFor(message, connection.adapterFor(request)));
  }

  async generate(asked: ModelRequest, { signal, onDelta }: CallOptions): Promise<Answer> {
    const connection = this.#connection ?? (await this.#open());
    const { timeoutMs = DEFAULT_TIMEOUT_MS, maxRetries = DEFAULT_RETRIES } = this.#settings;
    const startedAt = performance.now();
    const request = clampOutput(asked, this.#model.capabilities.maxOutputTokens);
    const adapter = connection.adapterFor(request);
    const without = new Set([...adapter.lacks(request), ...this.#limits.rejectedFeatures(request, adapter.api)]);
    const knownCount = without.size;
    let retries = 0;

    for (;;) {
      const { handed, body } = this.#encode(request, adapter, { stream: onDelta !== undefined, without });
      const draft = new Draft(request, without, onDelta);
      const outcome = await attempt((callSignal) => adapter.send(body, draft, callSignal), draft, timeoutMs, signal);
      if ('reply' in outcome) {
        if (without.size > knownCount) this.#limits.learnFeatures(request, adapter.api, [...without].slice(knownCount));
        return this.#answerOf(outcome.reply, draft.nativeBlocks, adapter, performance.now() - startedAt);
      }

      const { failure } = outcome;
      if (this.#limits.learnFrom(failure)) throw this.#errorOf({ ...failure, fault: 'bad-request' });
      const feature = failure.fault === 'bad-request' && rejectedFeature(failure.message, handed, without);
      if (feature) {
        without.add(feature);
        continue;
      }
      const waitMs = failure.retryAfterMs ?? backoffMs(retries);
      if (!failure.isTransient || retries++ >= maxRetries || waitMs > LONGEST_RETRY_AFTER_MS)
        throw this.#errorOf(failure, draft);
      await sleep(waitMs, undefined, { signal }).catch(() => Promise.reject(this.#errorOf(ABORTED)));
    }
  }

  async #open(): Promise<Connection> {
    try {
      const connection = await this.#connect();
      return (this.#connection ??= connection);
    } catch (error) {
      if (error instanceof DaaError) throw error;
      throw this.#errorOf({ fault: 'auth', message: errorMessage(error), isBilled: false });
    }
  }

  #nativeFor(message: AssistantMessage, adapter: Adapter): NativeTurn | undefined {
    const turn = message.native ?? this.#turns.recall(message);
    if (!turn) return undefined;
    return isOwnTurn(turn, adapter.api, adapter.endpoint, this.#model.modelId) ? turn : adapter.salvage?.(turn);
  }

  #encode(request: ModelRequest, adapter: Adapter, plan: Plan): { handed: ModelRequest; body: unknown } {
    try {
      const handed = handOver(request, {
        callIds: adapter.callIds,
        nativeFor: (message) => (plan.without.has('nativeTurns') ? undefined : this.#nativeFor(message, adapter)),
      });
      return { handed, body: adapter.encode(leaveOut(handed, plan.without), plan) };
    } catch (error) {
      throw this.#errorOf({ fault: 'bad-request', message: errorMessage(error), isBilled: false });
    }
  }

  #answerOf(reply: Reply, blocks: unknown[] | undefined, { api, endpoint }: Adapter, latencyMs: number): Answer {
    const { price, modelId } = this.#model;
    const native = blocks && { api, endpoint, model: modelId, blocks };
    const answer = { ...reply, costUsd: price && costOf(price, reply.usage), latencyMs, native };
    this.#turns.remember(answer);
    return answer;
  }

  /** The SDK's error is not kept as a cause, since it may hold the request, and with it the key. */
  #errorOf(failure: Failure, draft?: Draft): ModelError {
    const { fault, status, isBilled } = failure;
    const secrets = [...secretsIn(this.#settings), ...(this.#connection?.secrets ?? [])];
    const usage = isBilled ? draft?.estimateUsage() : undefined;
    return new ModelError(fitToShow(failure, secrets), { model: this.#model.name, fault, status, usage });
  }
}

function clampOutput(request: ModelRequest, limit = Infinity): ModelRequest {
  return (request.maxOutputTokens ?? 0) > limit ? { ...request, maxOutputTokens: limit } : request;
}

/** Doubles each time. The jitter keeps calls that failed together from returning together. */
function backoffMs(retries: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - Math.random() / 2);
}
