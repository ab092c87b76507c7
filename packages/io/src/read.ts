import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { z } from 'zod';
import { DaaError, errorMessage, InputError } from './errors.ts';
import { parseJson, validate } from './validate.ts';

/** The most characters in a line of a JSON Lines file, or in a file that is read whole. */
export const MAX_TEXT_LENGTH = 256 * 2 ** 20;

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'is a folder, not a file',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'has reached the largest size that the system allows',
  EACCES: 'permission denied',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
  Z_DATA_ERROR: 'is not a valid gzip file',
  Z_BUF_ERROR: 'the gzip data is cut short',
};

export function fileError(path: string, cause: unknown): DaaError {
  if (cause instanceof DaaError) return cause;
  const fault = FILE_FAULTS[(cause as NodeJS.ErrnoException).code ?? ''];
  return new InputError(`${path}: ${fault ?? errorMessage(cause)}`, { cause });
}

export function isGzipPath(path: string): boolean {
  return /\.gz$/i.test(path);
}

/** Streams the bytes of a file, unpacked if it is named `.gz`. `length` stops short of the end. */
export async function* readBytes(path: string, length = Infinity): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: 2 ** 20, end: length - 1 });
  try {
    // The pipeline hands a fault of either stream to the reader of the last.
    yield* isGzipPath(path) ? pipeline(file, createGunzip({ chunkSize: 2 ** 20 }), () => {}) : file;
  } catch (cause) {
    throw fileError(path, cause);
  }
}

/** Streams UTF-8 text. */
export async function* readChunks(path: string, length?: number): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const chunk of readBytes(path, length)) yield decoder.decode(chunk, { stream: true });
    yield decoder.decode();
  } catch (cause) {
    throw fileError(path, cause);
  }
}

function checkLength(text: string, place: string): void {
  if (text.length > MAX_TEXT_LENGTH)
    throw new InputError(`${place}: longer than the limit of ${MAX_TEXT_LENGTH / 2 ** 20} MB`);
}

/** Reads UTF-8 text, plain or `.gz`. */
export async function readText(path: string): Promise<string> {
  let text = '';
  for await (const chunk of readChunks(path)) checkLength((text += chunk), path);
  return text;
}

export async function readJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  return validate(schema, parseJson(await readText(path), path), path);
}

export interface Line<Value> {
  value: Value;
  /** Counted from 1. */
  line: number;
}

/** Streams the lines that are not blank. */
export function readLines(path: string, length?: number): AsyncGenerator<Line<string>> {
  return splitLines(readChunks(path, length), path);
}

export async function* splitLines(chunks: AsyncIterable<string>, path: string): AsyncGenerator<Line<string>> {
  let line = 0;
  let pending = '';
  // Node's readline would also break at U+2028, which JSON strings may hold.
  function* numbered(texts: readonly string[]): Generator<Line<string>> {
    for (const value of texts.flatMap((text) => text.trimEnd().split('\r'))) {
      line++;
      if (value.trim() !== '') yield { value, line };
    }
  }
  for await (const chunk of chunks) {
    const texts = chunk.split('\n');
    texts[0] = pending + texts[0];
    pending = texts.pop()!;
    yield* numbered(texts);
    checkLength(pending, `${path}, line ${line + 1}`);
  }
  yield* numbered([pending]);
}

export async function* readJsonLines<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
  length?: number,
): AsyncGenerator<Line<z.output<Schema>>> {
  for await (const { value, line } of readLines(path, length)) {
    const place = `${path}, line ${line}`;
    if (/^\s*[[{]$/.test(value))
      throw new InputError(`${place}: expected JSON Lines, with one whole object on each line`);
    yield { value: validate(schema, parseJson(value, place), place), line };
  }
}
