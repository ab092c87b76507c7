import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { fileError, isGzipPath } from '@daa/io';
import { InputError } from '@daa/spec';
import { readChunks } from '@daa/io';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A larger file was written by a program. It is streamed, as UTF-8. */
const MAX_WHOLE_BYTES = 32 * 2 ** 20;
/** No Western language has these runs of accents and signs, but other scripts read as Windows-1252 do. */
const GARBLED = /[\u00a1-\u00ff]{5}|[\u0080-\u009f]|Ã[\u00a0-\u00bf]/;

/** A file's text, in pieces. Excel saves text as UTF-16 with a byte order mark, or as Windows-1252. */
export async function* readPieces(path: string): AsyncGenerator<string, void, undefined> {
  const file = await stat(path).catch((cause: unknown) => Promise.reject(fileError(path, cause)));
  if (!file.isFile() || file.size > MAX_WHOLE_BYTES || isGzipPath(path)) return void (yield* readChunks(path));
  const bytes = await readFile(path).catch((cause: unknown) => Promise.reject(fileError(path, cause)));
  const encoding = isUtf8(bytes) ? 'utf-8' : 'windows-1252';
  const text = legacyHookDecode(bytes, encoding);
  if (text.includes('\0', 1) && text.slice(0, 4).includes('\0'))
    throw new InputError(`${path}: is not text that can be read; save it as UTF-8`);
  if (encoding !== 'utf-8' && GARBLED.test(text)) throw new InputError(`${path}: is not UTF-8 text; save it as UTF-8`);
  yield text;
}

/** The start of a stream of text, at least `length` long if there is that much, and the stream from its beginning. */
export async function peek(
  pieces: AsyncGenerator<string, void, undefined>,
  length: number,
): Promise<{ start: string; all: AsyncGenerator<string, void, undefined> }> {
  let start = '';
  while (start.length < length) {
    const next = await pieces.next();
    if (next.done) break;
    start += next.value;
  }
  async function* all(): AsyncGenerator<string, void, undefined> {
    for (let at = 0; at < start.length;) {
      // A cut after a space or a line end never splits a character.
      const end = start.indexOf(' ', at + 2 ** 20) + 1 || start.length;
      yield start.slice(at, end);
      at = end;
    }
    yield* pieces;
  }
  return { start: start.slice(0, length), all: all() };
}
