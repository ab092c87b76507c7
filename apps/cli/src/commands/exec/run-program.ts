import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { errorMessage } from '@daa/spec';
import { note } from '../../output.ts';
import type { Launch } from './launch.ts';

const PASSED_ON = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'] as const;
/** A terminal sends these to the program too, and many programs take a second one as an order to quit at once. */
const FROM_KEYBOARD: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
// As shells report them.
export const NOT_RUNNABLE = 126;
export const NOT_FOUND = 127;
export const SIGNAL_BASE = 128;

interface RunOptions {
  cwd?: string;
  /** Leaves standard output free for one JSON document. */
  stdoutToStderr?: boolean;
  /** Read in place of this process's standard input. */
  input?: Readable;
  /** Asks the program to end. */
  signal?: AbortSignal;
}

/** Runs a program on this process's terminal, passes signals on to it, and resolves to its exit status. */
export async function runProgram({ command, env }: Launch, options: RunOptions = {}): Promise<number> {
  const { cwd, stdoutToStderr, input } = options;
  const [program = '', ...args] = command;
  const child = spawn(program, args, { cwd, env, stdio: [input ? 'pipe' : 0, stdoutToStderr ? 2 : 1, 2] });
  // A program need not read its input.
  input?.pipe(child.stdin!).on('error', () => undefined);
  options.signal?.addEventListener('abort', () => child.kill());
  const onTerminal = [0, 1, 2].some((descriptor) => isatty(descriptor));
  const passOn = (signal: NodeJS.Signals): void => {
    if (!onTerminal || !FROM_KEYBOARD.includes(signal)) child.kill(signal);
  };
  for (const signal of PASSED_ON) process.on(signal, passOn);
  try {
    await once(child, 'exit');
    return child.exitCode ?? SIGNAL_BASE + constants.signals[child.signalCode!];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    note(`daa: ${program}: ${isMissing ? 'no such program' : errorMessage(error)}`);
    return isMissing ? NOT_FOUND : NOT_RUNNABLE;
  } finally {
    for (const signal of PASSED_ON) process.off(signal, passOn);
  }
}
