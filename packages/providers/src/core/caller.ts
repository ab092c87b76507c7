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
import type { Connection, Line } from './adapter.ts';
import { ABORTED, attempt } from './attempt.ts';
import { Draft, type Reply } from './draft.ts';
import type { Failure } from './failures.ts';
import type { Feature } from './features.ts';
import { fitToShow, secretsIn } from './keys.ts';
import { LearnedLimits } from './learned-limits.ts';
import { namesOutputLimit, remediesFor } from './refusals.ts';
import type { VendorSettings } from './settings.ts';
import { surchargeOf } from './surcharge.ts';
import { Translator, type Translation } from './translator.ts';

const DEFAULT_TIMEOUT_MS = 600_000;
const DEFAULT_RETRIES = 2;
const MOST_ADAPTATIONS = 12;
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
    return this.#adapting(request, onDelta !== undefined, signal, ({ adapter, body, headers, without }) => {
      const draft = new Draft(request, adapter.api, without, onDelta);
      const send = async (callSignal: AbortSignal): Promise<{ result: Answer } | { failure: Failure }> => {
        await adapter.send(body, draft, { signal: callSignal, headers });
        const reply = draft.close();
        if ('fault' in reply) return { failure: reply };
        const native = draft.nativeBlocks && {
          api: adapter.api,
          endpoint: adapter.endpoint,
          model: this.#model.modelId,
          blocks: draft.nativeBlocks,
        };
        return { result: this.#answerOf({ ...reply, native, latencyMs: performance.now() - startedAt }, draft) };
      };
      return { send, draft };
    });
  }

  async countTokens(request: ModelRequest, signal?: AbortSignal): Promise<number | undefined> {
    if (request.source && request.source.api !== this.#line.apiFor(request)) return undefined;
    try {
      return await this.#adapting(request, false, signal, ({ adapter, body, headers }) => ({
        async send(callSignal) {
          const count = await adapter.countTokens?.(body, { signal: callSignal, headers });
          return { result: typeof count === 'number' ? count : undefined };
        },
      }));
    } catch (error) {
      if (error instanceof ModelError && NO_SUCH_ENDPOINT.has(error.status ?? 0)) return undefined;
      throw error;
    }
  }

  /** Posts to another of the vendor's endpoints, as it is. */
  async post<Reply>(path: string, body: object, signal?: AbortSignal): Promise<Reply> {
    const { transport } = await this.#open();
    if (!transport)
      throw this.#errorOf({ fault: 'bad-request', message: 'its client has no API key', isBilled: false });
    for (let retries = 0; ; retries++) {
      const send = async (callSignal: AbortSignal): Promise<{ result: Reply }> => ({
        result: await transport.post<Reply>(path, body, { signal: callSignal }),
      });
      const outcome = await attempt(send, { hasBegun: false, hasOutput: false }, this.#timeoutMs, signal);
      if ('result' in outcome) return outcome.result;
      await this.#wait(outcome.failure, retries, signal, () =>
        usageOf({ input: estimateTextTokens(JSON.stringify(body)) }),
      );
    }
  }

  get #timeoutMs(): number {
    return this.#settings.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  /** Sends a request until it goes through, each time without what the vendor refused, and remembers what that was. */
  async #adapting<Result>(
    request: ModelRequest,
    stream: boolean,
    signal: AbortSignal | undefined,
    prepare: (translation: Translation) => { send: Parameters<typeof attempt<Result>>[0]; draft?: Draft },
  ): Promise<Result> {
    const connection = this.#connection ?? (await this.#open());
    const translate = (features: Feature[]): Translation => {
      try {
        return this.#translator.translate(request, connection, stream, features);
      } catch (error) {
        throw this.#errorOf({ fault: 'bad-request', message: errorMessage(error), isBilled: false });
      }
    };
    const known = this.#limits.lackedFeatures(request);
    const learned: Feature[] = [];
    let translation = translate(known);
    for (let retries = 0, adaptations = 0; ;) {
      const { send, draft } = prepare(translation);
      const outcome = await attempt(send, draft ?? { hasBegun: false, hasOutput: false }, this.#timeoutMs, signal);
      if ('result' in outcome) {
        if (learned.length > 0 && draft) this.#limits.learnFeatures(request, learned);
        return outcome.result;
      }
      let { failure } = outcome;
      if (mayBeRefusal(failure)) {
        const refusal = {
          message: failure.message,
          request,
          api: translation.adapter.api,
          without: translation.without,
        };
        const sent = JSON.stringify(translation.body);
        const remedy =
          adaptations++ < MOST_ADAPTATIONS &&
          [...remediesFor(refusal)].find(
            (features) => JSON.stringify(translate([...known, ...learned, ...features]).body) !== sent,
          );
        if (remedy) {
          learned.push(...remedy);
          translation = translate([...known, ...learned]);
          continue;
        }
        const isOfLimit = failure.fault === 'context-overflow' && namesOutputLimit(failure.message);
        if (this.#limits.learnFrom(refusal) || isOfLimit)
          failure = { ...failure, fault: 'bad-request', isTransient: false };
      }
      await this.#wait(
        failure,
        retries++,
        signal,
        () => draft && this.#withSurcharge(draft.estimateUsage(), draft),
        draft,
      );
    }
  }

  /** Waits before the next attempt, or throws where there is to be none. */
  async #wait(
    failure: Failure,
    retries: number,
    signal: AbortSignal | undefined,
    bill: () => Usage | undefined,
    draft?: Draft,
  ): Promise<void> {
    const waitMs = failure.retryAfterMs ?? backoffMs(retries);
    if (
      !failure.isTransient ||
      retries >= (this.#settings.maxRetries ?? DEFAULT_RETRIES) ||
      waitMs > LONGEST_RETRY_AFTER_MS
    )
      throw this.#errorOf(failure, failure.isBilled ? bill() : undefined, draft?.isBillKnown);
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

  #answerOf(reply: Reply, draft: Draft): Answer {
    const { price } = this.#model;
    const usage = this.#withSurcharge(reply.usage, draft);
    const answer = { ...reply, usage, costUsd: price && costOf(price, usage) };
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

/** Local servers answer 500 to what their chat templates refuse. */
function mayBeRefusal({ fault, status, isBilled }: Failure): boolean {
  return (
    !isBilled && (fault === 'bad-request' || fault === 'context-overflow' || (fault === 'server' && status === 500))
  );
}

/** Doubles each time. The jitter keeps calls that failed together from returning together. */
function backoffMs(retries: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries) * (1 - Math.random() / 2);
}
