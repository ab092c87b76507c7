import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, parseArguments, type RecordedQuestion } from '@daa/spec';
import { fileError } from '@daa/spec/files';
import type { Log } from '../settings.ts';

const NEWLINE = 0x0a;
const SCAN_BYTES = 2 ** 16;
const OWNER_ONLY = 0o600;
const ROW_START = '{"id":"';

/** A recording that grows by whole lines. It is opened for each line, so it may be moved away at any time. */
export class RecordingFile {
  readonly path: string;
  readonly #log: Log;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(path: string, log: Log) {
    this.path = path;
    this.#log = log;
  }

  /** Fails now, rather than after money is spent, if the file cannot be written. */
  check(): Promise<void> {
    return this.#write('');
  }

  append({ id, ...rest }: RecordedQuestion): Promise<void> {
    const written = this.#queue.then(() => this.#write(`${JSON.stringify({ id, ...rest })}\n`));
    this.#queue = written.catch(() => {});
    return written;
  }

  async #write(line: string): Promise<void> {
    let file: FileHandle | undefined;
    try {
      await mkdir(dirname(this.path), { recursive: true });
      file = await open(this.path, 'a+', OWNER_ONLY);
      await this.#mendEnd(file);
      await file.appendFile(line);
    } catch (cause) {
      throw fileError(this.path, cause);
    } finally {
      await file?.close();
    }
  }

  /** A kill or a full disk can leave half a line, which would make the whole recording unreadable. */
  async #mendEnd(file: FileHandle): Promise<void> {
    const { size } = await file.stat();
    const tail = await unfinishedLine(file, size);
    const text = tail.toString();
    if (text === '') return;
    if (typeof parseArguments(text) === 'object') return file.appendFile('\n');
    if (!ROW_START.startsWith(text.slice(0, ROW_START.length)))
      throw new InputError(`${this.path}: is not a recording, so nothing is added to it`);
    await file.truncate(size - tail.length);
    this.#log(`${this.path}: removed a half-written last line.`);
  }
}

async function unfinishedLine(file: FileHandle, size: number): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for (let end = size; end > 0; end -= SCAN_BYTES) {
    const piece = Buffer.alloc(Math.min(SCAN_BYTES, end));
    await file.read(piece, 0, piece.length, end - piece.length);
    const newline = piece.lastIndexOf(NEWLINE);
    pieces.unshift(piece.subarray(newline + 1));
    if (newline >= 0) break;
  }
  return Buffer.concat(pieces);
}
