import { DaaError, errorMessage } from '../errors.ts';
import type { Call, Reply } from './messages.ts';

export type CallHandler<Request, Result, Progress = never> = (
  request: Request,
  call: { signal: AbortSignal; report: (progress: Progress) => void },
) => Promise<Result>;

/** The other end of `callWorker`. Calls run one at a time, and a set-up that fails is tried again on the next call. */
export function serveCalls<Setup, Request, Result, Progress>(
  setUp: (setup: Setup) => Promise<CallHandler<Request, Result, Progress>>,
): void {
  const controllers = new Map<number, AbortController>();
  // A reply fails only once the parent has gone, and then this process is about to end.
  const send = (reply: Reply<Result, Progress>): unknown => process.send!(reply, () => {});
  let handle: CallHandler<Request, Result, Progress> | undefined;
  let queue = Promise.resolve();

  async function run(id: number, request: Request, signal: AbortSignal): Promise<void> {
    try {
      if (signal.aborted) return;
      handle ??= await setUp(JSON.parse(process.argv[2]!) as Setup);
      const result = await handle(request, { signal, report: (progress) => send({ id, type: 'progress', progress }) });
      send({ id, type: 'result', result });
    } catch (error) {
      const code = error instanceof DaaError ? error.code : 'model-failed';
      send({ id, type: 'error', code, message: errorMessage(error) });
    } finally {
      controllers.delete(id);
    }
  }

  process.on('message', (call: Call<Request>) => {
    if (call.type === 'cancel') return controllers.get(call.id)?.abort();
    const controller = new AbortController();
    controllers.set(call.id, controller);
    queue = queue.then(() => run(call.id, call.request, controller.signal));
  });
  // Ctrl-C reaches the whole process group, but the parent may still be draining its requests.
  process.on('SIGINT', () => {});
  process.on('disconnect', () => process.exit());
}
