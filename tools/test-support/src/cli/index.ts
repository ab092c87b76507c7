import { spawn, type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { repositoryRoot } from '../index.ts';

export interface DaaOutput {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the `daa` program from its source. */
export function spawnDaa(args: readonly string[], options?: SpawnOptionsWithoutStdio): ChildProcessWithoutNullStreams {
  return spawn(
    process.execPath,
    ['--conditions=@daa/source', join(repositoryRoot, 'apps/cli/bin/daa.js'), ...args],
    options,
  );
}

export async function runDaa(args: readonly string[], options?: SpawnOptionsWithoutStdio): Promise<DaaOutput> {
  const child = spawnDaa(args, options);
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: child.exitCode, stdout, stderr };
}
