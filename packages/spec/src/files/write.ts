import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { fileError, isGzipPath } from './read.ts';

/** Replaces the file whole or not at all. It makes the folder, and compresses text for a `.gz` path. */
export async function writeAtomically(path: string, content: string | Buffer): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(
      path,
      typeof content === 'string' && isGzipPath(path) ? await promisify(gzip)(content) : content,
    );
  } catch (cause) {
    throw fileError(path, cause);
  }
}

export function writeJsonLines(path: string, rows: readonly unknown[]): Promise<void> {
  // Joined as bytes, since a large recording is longer than the longest string.
  const bytes = Buffer.concat(rows.map((row) => Buffer.from(`${JSON.stringify(row)}\n`)));
  return isGzipPath(path)
    ? promisify(gzip)(bytes).then((packed) => writeAtomically(path, packed))
    : writeAtomically(path, bytes);
}
