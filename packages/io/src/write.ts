import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  statSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { realpath, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { fileError, isGzipPath } from './read.ts';

// Nearly all that DAA writes holds users' text, or derives from it.
export const OWNER_ONLY = 0o600;

export type Sequence<Item> = Iterable<Item> | AsyncIterable<Item>;

export function makeFolderOf(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
}

/** Makes an empty file for the owner alone, or closes an existing one to the world. SQLite gives its side files the same mode. */
export function ensurePrivateFile(path: string): void {
  try {
    makeFolderOf(path);
    // An existing file is not opened: closing it would drop this process's locks on it.
    writeFileSync(path, '', { flag: 'wx', mode: OWNER_ONLY });
  } catch (cause) {
    if (!existsSync(path)) throw fileError(path, cause);
    // Another owner's file keeps the mode that they chose.
    const file = statSync(path, { throwIfNoEntry: false });
    if (file?.isFile() && file.uid === process.getuid?.() && file.mode & 0o007) chmodSync(path, OWNER_ONLY);
  }
}

/**
 * Replaces the file whole or not at all. It makes the folder, and compresses text for a `.gz` path.
 * Pieces of text are written as they come.
 */
export async function writeAtomically(
  path: string,
  content: Buffer | Sequence<string>,
  { mode = OWNER_ONLY }: { mode?: number } = {},
): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    makeFolderOf(target);
    const file = createWriteStream(draft, { flags: 'wx', mode, flush: true, highWaterMark: 2 ** 20 });
    const pieces = typeof content === 'string' || Buffer.isBuffer(content) ? [content] : content;
    await (isGzipPath(path) && !Buffer.isBuffer(content)
      ? pipeline(pieces, createGzip(), file)
      : pipeline(pieces, file));
    await rename(draft, target);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw fileError(path, cause);
  }
}

/** Removes what a writer that was killed left half written. Only the holder of the file's lock may call it. */
export function removeDrafts(path: string): void {
  for (const name of readdirSync(dirname(path)))
    if (/^(.*)\.[\da-f]{8}\.tmp$/.exec(name)?.[1] === basename(path)) rmSync(join(dirname(path), name));
}

export function writeJsonLines(path: string, rows: Sequence<unknown>): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const row of rows) yield `${JSON.stringify(row)}\n`;
  }
  return writeAtomically(path, lines());
}
