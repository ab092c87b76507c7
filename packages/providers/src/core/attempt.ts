import type { Draft, Reply } from './draft.ts';
import { failureOf, type Failure } from './failures.ts';

type Outcome = { reply: Reply } | { failure: Failure };

export const ABORTED: Failure = { fault: 'aborted', message: 'the call was aborted', isBilled: false };
const UNFINISHED: Failure = { fault: 'cut-stream', message: 'the reply ended before it was complete', isBilled: true };

/** Makes one call. It ends on an abort or a time-out even where the client ignores its signal. */
export function attempt(
  send: (signal: AbortSignal) => Promise<void>,
  draft: Draft,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Outcome> {
  if (signal?.aborted) return Promise.resolve({ failure: ABORTED });
  return new Promise((resolve) => {
    const startedAt = performance.now();
    const controller = new AbortController();
    const end = (outcome: Outcome): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      draft.onDelta = draft.onProgress = undefined;
      resolve(outcome);
      if ('failure' in outcome) controller.abort();
    };
    const onAbort = (): void => end({ failure: { ...ABORTED, isBilled: true } });
    const timer = setTimeout(() => {
      end({ failure: { fault: 'timeout', message: `nothing arrived for ${timeoutMs} ms`, isBilled: true } });
    }, timeoutMs);
    signal?.addEventListener('abort', onAbort);
    draft.onProgress = () => timer.refresh();

    send(controller.signal)
      .then(() => {
        const reply = draft.close();
        end(reply ? { reply } : { failure: UNFINISHED });
      })
      .catch((error: unknown) => end({ failure: failureOf(error, draft.hasBegun, performance.now() - startedAt) }));
  });
}
