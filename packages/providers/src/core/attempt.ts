import { failureOf, type Failure } from './failures.ts';

export type Outcome<Result> = { result: Result } | { failure: Failure };

/** A reply on its way. */
export interface Watched {
  hasBegun: boolean;
  hasOutput: boolean;
  onProgress?: () => void;
  /** Called once the attempt is over, after which nothing more may be passed on. */
  detach?(): void;
}

export const ABORTED: Failure = { fault: 'aborted', message: 'the call was aborted', isBilled: false };

/** Makes one call. It ends on an abort or a time-out even where the client ignores its signal. */
export function attempt<Result>(
  send: (signal: AbortSignal) => Promise<Outcome<Result>>,
  watched: Watched,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Outcome<Result>> {
  if (signal?.aborted) return Promise.resolve({ failure: ABORTED });
  return new Promise((resolve) => {
    const startedAt = performance.now();
    const controller = new AbortController();
    const end = (outcome: Outcome<Result>): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      watched.onProgress = undefined;
      watched.detach?.();
      resolve(outcome);
      if ('failure' in outcome) controller.abort();
    };
    const onAbort = (): void => end({ failure: { ...ABORTED, isBilled: true } });
    const timer = setTimeout(() => {
      end({ failure: { fault: 'timeout', message: `nothing arrived for ${timeoutMs} ms`, isBilled: true } });
    }, timeoutMs);
    signal?.addEventListener('abort', onAbort);
    watched.onProgress = () => timer.refresh();
    send(controller.signal).then(end, (error) =>
      end({ failure: failureOf(error, watched, performance.now() - startedAt) }),
    );
  });
}
