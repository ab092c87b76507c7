import { setTimeout as sleep } from 'node:timers/promises';
import {
  costOf,
  DaaError,
  errorMessage,
  estimateTextTokens,
  ModelError,
  usageOf,
  type Answer,
  type CallOptions,
  type Model,
  type ModelRequest,
  type Usage,
} from '@daa/spec';
import type { Adapter, Connection, Line } from './adapter.ts';
import { ABORTED, attempt, type Outcome } from './attempt.ts';
import { Draft, type Reply } from './draft.ts';
import type { Failure } from './failures.ts';
import type { Feature } from './features.ts';
import { fitToShow, secretsIn } from './keys.ts';
import { LearnedLimits } from './learned-limits.ts';
import { Negotiation } from './negotiation.ts';
import type { VendorSettings } from './settings.ts';
import { surchargeOf } from './surcharge.ts';
import { Translator } from './translator.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_RETRIES = 2;
const FIRST_BACKOFF_MS = 400;
const LONGEST_BACKOFF_MS = 8000;
/** A server that asks for a longer wait fails the call at once, so that another model can take it. */
const LONGEST_RETRY_AFTER_MS = 60_000;
const NO_SUCH_ENDPOINT = new Set([404, 405, 501]);

/** Gets one model's answers. This is the only layer of transport retry: the SDKs' own are turned off. */
export class Caller {
  readonly #model: Model;
  readonly #settings: VendorSettings<unknown>;
  readonly #line: Line;
  readonly #translator: Translator;
  readonly #limits = new LearnedLimits();
  #connection: Connection | undefined;

  constructor(model: Model, settings: VendorSettings<unknown>, line: Line) {
    this.#model = model;
    this.#settings = settings;
    this.#line = line;
    this.#translator = new Translator(model, settings, line);
  }

  declines(request: ModelRequest): string | undefined {
    const connection = this.#connection;
    return (
      this.#translator.obstacle(request) ??
      (connection &&
        this.#limits.declines(request, (message) => this.#translator.ownTurn(message, request, connection)))
    );
  }

  async generate(request: ModelRequest, { signal, onDelta }: CallOptions): Promise<Answer> {
    const startedAt = performance.now();
    const negotiation = this.#negotiate(request, this.#connection ?? (await this.#open()), onDelta !== undefined);
    for (let retries = 0; ;) {
      const { adapter, body, headers } = negotiation.translation;
      const draft = new Draft(negotiation.translation, onDelta);
      const send = async (callSignal: AbortSignal): Promise<Outcome<Reply>> => {
        await adapter.send(body, draft, { signal: callSignal, headers });
        return draft.close();
      };
      const outcome = await attempt(send, draft, this.#timeoutMs, signal);
      if ('result' in outcome) {
        negotiation.conclude();
        return this.#answerOf(outcome.result, draft, adapter, performance.now() - startedAt);
      }
      const failure = negotiation.answer(outcome.failure);
      if (failure?.isBilled)
        throw this.#errorOf(failure, this.#withSurcharge(draft.estimateUsage(), draft), draft.isBillKnown);
      if (failure) await this.#wait(failure, retries++, signal);
    }
  }

  async countTokens(request: ModelRequest, signal?: AbortSignal): Promise<number | undefined> {
    // Of OpenAI's two APIs, only Responses counts.
    const lacked: Feature[] = ['chatApi'];
    if (request.source && request.source.api !== this.#line.apiFor(request, new Set(lacked))) return undefined;
    const negotiation = this.#negotiate(request, await this.#open(), false, lacked);
    for (let retries = 0; ;) {
      const { adapter, body, headers } = negotiation.translation;
      const outcome = await this.#ask(
        async (callSignal) => adapter.countTokens?.(body, { signal: callSignal, headers }),
        signal,
      );
      if ('result' in outcome) return typeof outcome.result === 'number' ? outcome.result : undefined;
      if (NO_SUCH_ENDPOINT.has(outcome.failure.status ?? 0)) return undefined;
      const failure = negotiation.answer(outcome.failure);
      if (failure) await this.#wait(failure, retries++, signal);
    }
  }

  /** Posts to another of the vendor's endpoints, as it is. */
  async post<Reply>(path: string, body: object, signal?: AbortSignal): Promise<Reply> {
    const { transport } = await this.#open();
    if (!transport)
      throw this.#errorOf({ fault: 'bad-request', message: 'its client has no API key', isBilled: false });
    for (let retries = 0; ; retries++) {
      const outcome = await this.#ask(
        (callSignal) => transport.post<Reply>(path, body, { signal: callSignal }),
        signal,
      );
      if ('result' in outcome) return outcome.result;
      const { failure } = outcome;
      if (failure.isBilled) throw this.#errorOf(failure, usageOf({ input: estimateTextTokens(JSON.stringify(body)) }));
      await this.#wait(failure, retries, signal);
    }
  }

  get #timeoutMs(): number {
    return this.#settings.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  #ask<Result>(
    send: (signal: AbortSignal) => Promise<Result>,
    signal: AbortSignal | undefined,
  ): Promise<Outcome<Result>> {
    const unwatched = { hasBegun: false, hasOutput: false };
    return attempt(async (callSignal) => ({ result: await send(callSignal) }), unwatched, this.#timeoutMs, signal);
  }

  #negotiate(request: ModelRequest, connection: Connection, stream: boolean, lacked: Feature[] = []): Negotiation {
    return new Negotiation(request, this.#limits, (features) => {
      try {
        return this.#translator.translate(request, connection, stream, [...lacked, ...features]);
      } catch (error) {
        throw this.#errorOf({ fault: 'bad-request', message: errorMessage(error), isBilled: false });
      }
    });
  }

  /** Waits before the next attempt, or throws where there is to be none. */
  async #wait(failure: Failure, retries: number, signal: AbortSignal | undefined): Promise<void> {
    const { maxRetries = DEFAULT_RETRIES } = this.#settings;
    const waitMs = failure.retryAfterMs ?? backoffMs(retries);
    if (!failure.isTransient || retries >= maxRetries || waitMs > LONGEST_RETRY_AFTER_MS) throw this.#errorOf(failure);
    await sleep(waitMs, undefined, { signal }).catch(() => Promise.reject(this.#errorOf(ABORTED)));
  }

  async #open(): Promise<Connection> {
    try {
      const connection = this.#connection ?? (await this.#line.connect());
      return (this.#connection ??= connection);
    } catch (error) {
      if (error instanceof DaaError) throw error;
      throw this.#errorOf({ fault: 'auth', message: errorMessage(error), isBilled: false });
    }
  }

  #answerOf(reply: Reply, draft: Draft, { api, endpoint }: Adapter, latencyMs: number): Answer {
    const { price, modelId } = this.#model;
    const usage = this.#withSurcharge(reply.usage, draft);
    const native = draft.nativeBlocks && { api, endpoint, model: modelId, blocks: draft.nativeBlocks };
    const answer = { ...reply, usage, costUsd: price && costOf(price, usage), latencyMs, native };
    this.#translator.remember(answer);
    return answer;
  }

  #withSurcharge(usage: Usage, { extras, askedFields }: Draft): Usage {
    const { price, modelId } = this.#model;
    const surchargeUsd =
      price && surchargeOf(usage, extras, askedFields, { price, modelId, listedUnder: this.#line.listedUnder });
    return surchargeUsd ? { ...usage, surchargeUsd } : usage;
  }

  /** The SDK's error is not kept as a cause, since it may hold the request, and with it the key. */
  #errorOf(failure: Failure, usage?: Usage, usageIsReported?: boolean): ModelError {
    const { fault, status, retryAfterMs } = failure;
    const secrets = [...secretsIn(this.#settings), ...(this.#connection?.secrets ?? [])];
    const details = { model: this.#model.name, fault, status, usage, usageIsReported, retryAfterMs };
    return new ModelError(fitToShow(failure, secrets), details);
  }
}

/** Doubles each time. The jitter keeps calls that failed together from returning together. */
function backoffMs(retries: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - Math.random() / 2);
}
