// The user's checkout is only read here. An attempt gets a copy of every file, so nothing it writes can reach them.
import { constants } from 'node:fs';
import {
  chmod,
  copyFile,
  lstat,
  mkdir,
  mkdtemp,
  readdir,
  readlink,
  realpath,
  rm,
  symlink,
  utimes,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { withLock } from '@daa/io';
import { InputError } from '@daa/spec';
import { git, gitBytes } from './git.ts';

export interface Checkout {
  root: string;
  /** Where the user stands, from the root. */
  prefix: string;
  gitFolder: string;
}

export interface CopyOptions {
  /** Paths from the root. */
  leaveOut: readonly string[];
  signal: AbortSignal;
}

const SCRATCH_PREFIX = 'daa-attempt-';
const LOCK_REASON = 'an attempt of daa exec';
const MAX_COPY_GB = 20;
const FILES_AT_ONCE = 32;

export async function findCheckout(cwd: string): Promise<Checkout> {
  const places = await git(cwd, ['rev-parse', '--show-toplevel', '--show-prefix', '--absolute-git-dir']).catch(
    (cause: Error) => {
      throw new InputError(`--check works inside a git repository (${cause.message})`, { cause });
    },
  );
  const [root, prefix, gitFolder] = places.split('\n') as [string, string, string];
  return { root, prefix, gitFolder };
}

/** The same place in the worktree, for a path inside the checkout. */
export function movedPath(path: string, root: string, worktree: string): string | undefined {
  const inner = relative(root, path);
  return inner.split(sep)[0] === '..' || isAbsolute(inner) ? undefined : join(worktree, inner);
}

/** Ignored files come too, since a check needs its dependencies. They share disk blocks where the file system can. */
async function copyFiles(root: string, worktree: string, { leaveOut, signal }: CopyOptions): Promise<void> {
  let bytes = 0;
  const pending = (await readdir(root)).map((name) => join(root, name));
  const skipped = new Set([...leaveOut.map((path) => resolve(root, path)), dirname(worktree)]);

  async function copy(source: string): Promise<void> {
    if (basename(source) === '.git' || skipped.has(source)) return;
    const target = movedPath(source, root, worktree)!;
    const stats = await lstat(source);
    if (stats.isDirectory()) {
      await mkdir(target);
      for (const name of await readdir(source)) pending.push(join(source, name));
    } else if (stats.isSymbolicLink()) {
      // No link may lead back into the checkout, and one that leads elsewhere must still arrive.
      const link = await readlink(source);
      const destination = resolve(dirname(source), link);
      const inside = movedPath(destination, root, worktree);
      const staysInside = inside && resolve(dirname(target), link) === inside;
      await symlink(staysInside ? link : (inside ?? destination), target);
    } else if (stats.isFile()) {
      if ((bytes += stats.size) > MAX_COPY_GB * 2 ** 30)
        throw new InputError(
          `${root} holds over ${MAX_COPY_GB} GB. Name what the check does not need with --leave-out.`,
        );
      await copyFile(source, target, constants.COPYFILE_FICLONE);
      await utimes(target, stats.atime, stats.mtime);
    }
  }

  while (pending.length > 0) {
    signal.throwIfAborted();
    for (const result of await Promise.allSettled(pending.splice(-FILES_AT_ONCE).map(copy))) {
      const error = (result.status === 'rejected' ? result.reason : undefined) as NodeJS.ErrnoException | undefined;
      if (error instanceof InputError) throw error;
      // An editor or a build may remove a file while it is being copied.
      if (error && error.code !== 'ENOENT')
        throw new InputError(`Could not copy the checkout (${error.message}). --leave-out skips a path.`);
    }
  }
}

/** A repository with no commit yet gets an empty one, which no branch points to. */
async function startingCommit(root: string): Promise<string> {
  return git(root, ['rev-parse', '--verify', 'HEAD']).catch(async () => {
    const tree = await git(root, ['mktree']);
    const identity = ['-c', 'user.name=daa', '-c', 'user.email='];
    return git(root, [...identity, 'commit-tree', '--no-gpg-sign', '-m', 'Start', tree]);
  });
}

/** Some tools, such as Go's module cache, leave folders that cannot be written. */
async function unlockFolders(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await unlockFolders(join(folder, entry.name));
}

async function removeWorktree(root: string, worktree: string): Promise<void> {
  const remove = (): Promise<void> => rm(dirname(worktree), { recursive: true, force: true, maxRetries: 3 });
  // What cannot be removed now is tried again by the next run.
  await remove()
    .catch(() => unlockFolders(dirname(worktree)).then(remove))
    .then(() => git(root, ['worktree', 'remove', '--force', '--force', worktree]))
    .catch(() => undefined);
}

/** Removes the worktrees of runs that were killed. A run that is alive holds its lock. */
export async function removeAbandonedWorktrees({ root }: Checkout): Promise<void> {
  const entries = (await git(root, ['worktree', 'list', '--porcelain'])).split('\n\n');
  for (const entry of entries.filter((text) => text.split('\n').includes(`locked ${LOCK_REASON}`))) {
    const worktree = entry.split('\n')[0]!.slice('worktree '.length);
    if (!basename(dirname(worktree)).startsWith(SCRATCH_PREFIX)) continue;
    await withLock(dirname(worktree), () => removeWorktree(root, worktree)).catch(() => undefined);
  }
}

/** Lends `work` a worktree with the user's commit, staged changes and files, and a folder beside it for its own use. */
export async function withWorktree<Result>(
  { root }: Checkout,
  options: CopyOptions,
  work: (worktree: string, scratch: string) => Promise<Result>,
): Promise<Result> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), SCRATCH_PREFIX)));
  const worktree = join(scratch, basename(root));
  return withLock(dirname(worktree), async () => {
    try {
      const flags = ['--detach', '--no-checkout', '--lock', '--reason', LOCK_REASON];
      await git(root, ['worktree', 'add', ...flags, worktree, await startingCommit(root)]);
      const input = await gitBytes(root, ['ls-files', '--stage', '-z']);
      await git(worktree, ['update-index', '-z', '--index-info'], { input });
      await copyFiles(root, worktree, options);
      return await work(worktree, await mkdtemp(join(scratch, 'own-')));
    } finally {
      await removeWorktree(root, worktree);
    }
  });
}
