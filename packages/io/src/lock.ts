import { existsSync, realpathSync, rmSync, statSync } from 'node:fs';
import { InputError } from './errors.ts';
import { fileError } from './read.ts';
import { ensurePrivateFile, removeDrafts } from './write.ts';

const SQLITE_BUSY = 5;

/**
 * Runs `work` as the only writer of `path`, or fails at once. The lock is SQLite's, on an empty file beside it.
 * The operating system holds it, so it ends with its process, even a killed one, and never goes stale.
 */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const { DatabaseSync } = await import('node:sqlite');
  const target = existsSync(path) ? realpathSync(path) : path;
  const lockPath = `${target}.lock`;
  const inode = (): number | undefined => statSync(lockPath, { throwIfNoEntry: false })?.ino;
  ensurePrivateFile(lockPath);
  const opened = inode();
  const lock = new DatabaseSync(lockPath);
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    if ((cause as { errcode?: number }).errcode !== SQLITE_BUSY) throw fileError(lockPath, cause);
    throw new InputError(`${path}: another run is writing it. Wait for that to end, or use another file.`);
  }
  if (opened === undefined || inode() !== opened) {
    // The last holder removed the file meanwhile, so this lock keeps nobody out.
    lock.close();
    return withLock(path, work);
  }
  try {
    removeDrafts(target);
    return await work();
  } finally {
    // Windows cannot remove an open file. There the empty file stays, and does no harm.
    if (process.platform !== 'win32') rmSync(lockPath, { force: true });
    lock.close();
  }
}
