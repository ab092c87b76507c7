import {
  errorMessage,
  ModelError,
  type Answer,
  type CallOptions,
  type Model,
  type ModelFault,
  type ModelRequest,
  type Usage,
} from '@daa/spec';
import { circuitBreaker, CircuitState, CountBreaker, handleWhen, type CircuitBreakerPolicy } from 'cockatiel';

/** A model that fails only now and then still saves money, so it takes a large share of its latest calls. */
const BREAK_AT = { threshold: 0.75, size: 12, minimumNumberOfCalls: 4 };
const RETRY_AFTER_MS = 5000;
/** A call is late after this long, or after a multiple of the model's slowest recent answer if that is longer. */
const LEAST_PATIENCE_MS = 10_000;
const PATIENCE_FACTOR = 3;
/** With each answer, the slowest one so far counts for this much. */
const SLOWEST_FADING = 0.99;
/** These say something of the request or the caller, and nothing of the model's health. */
const BLAMELESS: readonly ModelFault[] = ['aborted', 'bad-request', 'context-overflow'];

export function isOutage(error: unknown): boolean {
  return !(error instanceof ModelError && BLAMELESS.includes(error.fault));
}

export interface Patience {
  /** Added to the model's usual allowance. Infinity where no other model could answer. */
  extraMs: number;
  /** When the call itself is given up. */
  timeoutMs: number;
  /** What to bill for a call that the step did not wait for. */
  usage(): Usage;
}

/** A circuit breaker for one model. It leaves out a model that is failing or late, and tries it again later. */
export class Health {
  readonly #model: Model;
  readonly #warn: (message: string) => void;
  readonly #breaker: CircuitBreakerPolicy;
  #retryAt = 0;
  #slowestMs = 0;
  #lateCalls = 0;
  #hasTimedOut = false;

  constructor(model: Model, warn: (message: string) => void) {
    this.#model = model;
    this.#warn = warn;
    this.#breaker = circuitBreaker(handleWhen(isOutage), {
      halfOpenAfter: RETRY_AFTER_MS,
      breaker: new CountBreaker(BREAK_AT),
    });
    this.#breaker.onBreak((failure) => {
      this.#retryAt = Date.now() + RETRY_AFTER_MS;
      warn(
        `${model.name} keeps failing, and is left out for now: ${'error' in failure ? errorMessage(failure.error) : ''}`,
      );
    });
  }

  /** Why the model is left out, if it is. */
  get obstacle(): 'late' | 'failing' | undefined {
    if (this.#lateCalls > 0) return 'late';
    const { state } = this.#breaker;
    return state === CircuitState.HalfOpen || (state === CircuitState.Open && Date.now() < this.#retryAt)
      ? 'failing'
      : undefined;
  }

  generate(request: ModelRequest, options?: CallOptions): Promise<Answer> {
    return this.#breaker.execute(() => this.#model.generate(request, options));
  }

  /**
   * Rejects once the call is late, and at once if the last one timed out. The call itself goes on, since only its end
   * tells a slow model from a hung one.
   */
  generateInTime(request: ModelRequest, patience: Patience, { signal, sample }: CallOptions = {}): Promise<Answer> {
    const model = this.#model;
    const outcome = Promise.withResolvers<Answer>();
    const call = new AbortController();
    const abort = (): void => call.abort(signal?.reason);
    const timeout = (message: string): ModelError =>
      new ModelError(message, { model: model.name, fault: 'timeout', usage: patience.usage() });
    const waitMs = this.#waitMs(patience);
    const ending = Promise.withResolvers<Answer>();
    let isLate = false;
    let timer = setTimeout(() => {
      isLate = true;
      this.#lateCalls++;
      signal?.removeEventListener('abort', abort);
      if (waitMs > 0)
        this.#warn(
          `${model.name} is late, and is left out until it answers: nothing came in ${Math.round(waitMs / 1000)} s`,
        );
      outcome.reject(timeout('was not waited for'));
      timer = setTimeout(() => {
        ending.reject(timeout(`gave no answer in ${Math.round(patience.timeoutMs / 1000)} s`));
        call.abort();
      }, patience.timeoutMs - waitMs);
    }, waitMs);
    signal?.addEventListener('abort', abort);

    const startedAt = Date.now();
    this.#breaker
      .execute(() => {
        model.generate(request, { signal: call.signal, sample }).then(ending.resolve, ending.reject);
        return ending.promise;
      })
      .finally(() => {
        clearTimeout(timer);
        if (isLate) this.#lateCalls--;
      })
      .then(
        (answer) => {
          this.#hasTimedOut = false;
          this.#slowestMs = Math.max(Date.now() - startedAt, SLOWEST_FADING * this.#slowestMs);
          outcome.resolve(answer);
        },
        (error: unknown) => {
          this.#hasTimedOut = error instanceof ModelError && error.fault === 'timeout';
          outcome.reject(error);
        },
      );
    return outcome.promise;
  }

  #waitMs({ extraMs, timeoutMs }: Patience): number {
    // A model on this machine cannot hang on a network, and its first call loads the weights.
    if (extraMs === Infinity || this.#model.provider === 'local') return timeoutMs;
    if (this.#hasTimedOut) return 0;
    return Math.min(timeoutMs, Math.max(LEAST_PATIENCE_MS, PATIENCE_FACTOR * this.#slowestMs) + extraMs);
  }
}
