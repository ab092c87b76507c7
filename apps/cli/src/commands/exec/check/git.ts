import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { InputError } from '@daa/spec';

/** Git sets these for its hooks. Left in place, they would point a worktree's commands at the user's own checkout. */
export const NO_GIT_LOCATIONS: NodeJS.ProcessEnv = Object.fromEntries(
  ['DIR', 'WORK_TREE', 'INDEX_FILE', 'COMMON_DIR', 'PREFIX', 'OBJECT_DIRECTORY'].map((name) => [
    `GIT_${name}`,
    undefined,
  ]),
);

interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
}

export async function gitBytes(cwd: string, args: string[], { input, env }: GitOptions = {}): Promise<Buffer> {
  const running = promisify(execFile)('git', args, {
    cwd,
    env: { ...process.env, ...NO_GIT_LOCATIONS, GIT_OPTIONAL_LOCKS: '0', ...env },
    encoding: 'buffer',
    maxBuffer: Infinity,
  });
  running.child.stdin!.on('error', () => undefined).end(input);
  try {
    return (await running).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code?: unknown; stderr?: Buffer };
    throw new InputError(code === 'ENOENT' ? '--check needs git' : `git ${args[0]}: ${String(stderr).trim()}`, {
      cause,
    });
  }
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return String(await gitBytes(cwd, args, options)).replace(/\n$/, '');
}

/** The fields of output that `-z` asked for. */
export function fieldsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
