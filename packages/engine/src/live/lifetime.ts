import { DaaError } from '@daa/spec';

/** How long aborted work has to report what it spent, before it is left behind. */
const GRACE_MS = 250;

/** A step's one deadline, and the caller's signal. Either stops all of the step's work. */
export class Lifetime {
  #ending?: DaaError;
  readonly #stops = new Set<(reason: DaaError) => void>();
  readonly #signal: AbortSignal | undefined;
  readonly #timer: NodeJS.Timeout;
  readonly #onAbort = (): void => {
    this.#end(new DaaError('aborted', 'The step was aborted', { cause: this.#signal?.reason }));
  };

  constructor(deadlineMs: number, signal: AbortSignal | undefined) {
    this.#signal = signal;
    this.#timer = setTimeout(
      () => this.#end(new DaaError('deadline', `The step passed its deadline of ${deadlineMs} ms`)),
      deadlineMs,
    );
    if (signal?.aborted) this.#onAbort();
    else signal?.addEventListener('abort', this.#onAbort);
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  /** Throws once the step is aborted or past its deadline. */
  check(): void {
    if (this.#ending) throw this.#ending;
  }

  /** Runs work that is aborted with the step, or after `timeoutMs`. Work that ignores its signal cannot hang the step. */
  guard<Result>(work: (signal: AbortSignal) => Result | Promise<Result>, timeoutMs?: number): Promise<Result> {
    const controller = new AbortController();
    return this.wait(() => work(controller.signal), timeoutMs, controller);
  }

  /** The same for work that cannot be aborted, which spares the cost of a signal. */
  async wait<Result>(
    work: () => Result | Promise<Result>,
    timeoutMs?: number,
    controller?: AbortController,
  ): Promise<Result> {
    const outcome = Promise.withResolvers<Result>();
    let timer: NodeJS.Timeout | undefined;
    const stop = (reason: DaaError): void => {
      this.#stops.delete(stop);
      clearTimeout(timer);
      timer = setTimeout(outcome.reject, GRACE_MS, reason);
      controller?.abort(reason);
    };
    if (timeoutMs) timer = setTimeout(() => stop(new DaaError('deadline', 'The call took too long')), timeoutMs);
    if (this.#ending) stop(this.#ending);
    else this.#stops.add(stop);
    try {
      Promise.resolve(work()).then(outcome.resolve, outcome.reject);
      return await outcome.promise;
    } finally {
      this.#stops.delete(stop);
      clearTimeout(timer);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener('abort', this.#onAbort);
    // Such as a call that a verifier started and did not wait for.
    if (this.#stops.size > 0) this.#onAbort();
  }

  #end(reason: DaaError): void {
    this.#ending ??= reason;
    for (const stop of this.#stops) stop(reason);
  }
}
