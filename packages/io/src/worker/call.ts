import { fork, type ChildProcess } from 'node:child_process';
import { DaaError } from '../errors.ts';
import type { Call, Reply } from './messages.ts';

export interface WorkerCallOptions<Progress> {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** A script that calls `serveCalls`, and the JSON value that it is set up with. */
export interface WorkerAddress {
  script: string;
  setup: unknown;
}

interface Worker {
  child: ChildProcess;
  waiting: Map<number, (reply: Reply<unknown, unknown>) => void>;
}

/** Equal addresses share a process, so that each model is in memory once. */
const workers = new Map<string, Worker>();
let lastId = 0;

// A process and not a thread: the ONNX runtime reads its telemetry switch from the process's environment, which a
// library should not alter for its host, and a native crash then costs only the calls in flight.
function workerAt({ script, setup }: WorkerAddress): Worker {
  const key = JSON.stringify([script, setup]);
  const running = workers.get(key);
  if (running) return running;

  const child = fork(script, [JSON.stringify(setup)], {
    env: { ...process.env, ORT_DISABLE_TELEMETRY: '1' },
    execArgv: script.endsWith('.ts') ? ['--conditions=@daa/source'] : [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const worker: Worker = { child, waiting: new Map() };
  const fail = (cause: string): void => {
    if (workers.get(key) === worker) workers.delete(key);
    const message = `the process that runs the model stopped (${cause})`;
    for (const [id, receive] of worker.waiting) receive({ id, type: 'error', code: 'model-failed', message });
  };
  child.on('message', (reply: Reply<unknown, unknown>) => worker.waiting.get(reply.id)?.(reply));
  child.on('error', (error) => fail(error.message));
  child.on('exit', (status, signal) => fail(signal ?? `exit status ${status}`));
  workers.set(key, worker);
  return worker;
}

function keepAliveWhileBusy({ child, waiting }: Worker): void {
  for (const handle of [child, child.channel]) handle?.[waiting.size > 0 ? 'ref' : 'unref']();
}

/**
 * Runs a request in a child process, for native code that would block the event loop.
 * The process starts on first use, starts again after a crash, and never keeps its parent alive while idle.
 */
export function callWorker<Result, Progress = never>(
  address: WorkerAddress,
  request: unknown,
  { signal, onProgress }: WorkerCallOptions<Progress> = {},
): Promise<Result> {
  const aborted = (): DaaError => new DaaError('aborted', 'the call was aborted', { cause: signal?.reason });
  if (signal?.aborted) return Promise.reject(aborted());

  return new Promise((resolve, reject) => {
    const worker = workerAt(address);
    const id = ++lastId;
    const send = (call: Call<unknown>): boolean => worker.child.send(call);
    const finish = (): void => {
      signal?.removeEventListener('abort', abort);
      worker.waiting.delete(id);
      keepAliveWhileBusy(worker);
    };
    const cancel = (error: Error): void => {
      finish();
      send({ id, type: 'cancel' });
      reject(error);
    };
    const abort = (): void => cancel(aborted());

    signal?.addEventListener('abort', abort);
    worker.waiting.set(id, (reply) => {
      if (reply.type === 'progress') {
        try {
          onProgress?.(reply.progress as Progress);
        } catch (error) {
          cancel(error as Error);
        }
        return;
      }
      finish();
      if (reply.type === 'result') resolve(reply.result as Result);
      else reject(new DaaError(reply.code, reply.message));
    });
    keepAliveWhileBusy(worker);
    send({ id, type: 'call', request });
  });
}
