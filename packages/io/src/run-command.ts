import { spawn } from 'node:child_process';
import { InputError } from './errors.ts';

export interface CommandOptions {
  timeoutMs: number;
  cwd?: string;
  /** Added to this process's variables, less those that end in `_KEY`. */
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface CommandOutcome {
  exitCode: number | null;
  /** The end of its standard output and error. */
  output: string;
  timedOut: boolean;
}

const MAX_OUTPUT_LENGTH = 2000;

/** Runs a user's shell command with `input` on standard input. No process that it starts outlives it. */
export async function runCommand(
  command: string,
  input: string,
  { cwd, env, timeoutMs, signal }: CommandOptions,
): Promise<CommandOutcome> {
  signal?.throwIfAborted();
  // The command may run a model's code, and what it prints may be sent to a model.
  const inherited = Object.entries(process.env).filter(([name]) => !name.endsWith('_KEY'));
  return new Promise((resolve, reject) => {
    // Detached, so that it leads a process group that can be ended as one.
    const child = spawn(command, {
      shell: true,
      detached: true,
      cwd,
      env: { ...Object.fromEntries(inherited), ...env },
    });
    const outcome: CommandOutcome = { exitCode: null, output: '', timedOut: false };
    const endGroup = (): void => {
      try {
        process.kill(-child.pid!, 'SIGKILL');
      } catch {
        // The group has already ended.
      }
    };
    const stop = (): void => {
      outcome.timedOut = outcome.exitCode === null;
      endGroup();
      // A process that left the group may still hold these open.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    };
    const timer = setTimeout(stop, timeoutMs);
    signal?.addEventListener('abort', stop);
    process.once('exit', endGroup);

    for (const stream of [child.stdout, child.stderr])
      stream
        .setEncoding('utf8')
        .on('data', (text: string) => (outcome.output = (outcome.output + text).slice(-MAX_OUTPUT_LENGTH)));
    // A command need not read its input.
    child.stdin.on('error', () => undefined).end(input);
    child.on('error', (cause) => reject(new InputError(`The command could not start: ${cause.message}`, { cause })));
    child.on('exit', (exitCode) => {
      outcome.exitCode = exitCode;
      endGroup();
    });
    child.on('close', () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
      process.off('exit', endGroup);
      if (signal?.aborted) reject(signal.reason as Error);
      else resolve(outcome);
    });
  });
}
