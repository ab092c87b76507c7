import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync, readSync } from 'node:fs';
import type { z } from 'zod';
import { InputError } from './errors.ts';
import { fileError, readJsonLines } from './read.ts';
import { makeFolderOf, OWNER_ONLY } from './write.ts';

const NEWLINE = 0x0a;
const SCAN_BYTES = 2 ** 16;

export interface JournalOptions {
  /** What the file is, for errors, such as "a recording". */
  kind: string;
  /** The key that every line starts with. A file that ends in anything else is someone else's, and is left alone. */
  firstKey: string;
  /** Called when a half-written last line is removed. */
  onRepair?: () => void;
}

/**
 * A JSON Lines file that grows by whole lines, and survives a kill or a full disk in the middle of one.
 * Nothing waits in a buffer, and the file is opened for each line, so processes can share it and it can be rotated.
 */
export class Journal<Entry> {
  readonly path: string;
  readonly #options: JournalOptions;
  #endsWhole = false;

  constructor(path: string, options: JournalOptions) {
    this.path = path;
    this.#options = options;
  }

  /** Streams the whole lines. It changes nothing, so another process may be writing. */
  async *read<Schema extends z.ZodType>(schema: Schema): AsyncGenerator<z.output<Schema>> {
    const { wholeBytes } = this.#using('r', (file) => this.#inspect(file));
    if (wholeBytes > 0) for await (const { value } of readJsonLines(this.path, schema, wholeBytes)) yield value;
  }

  /** Makes the file or mends its end. Call it before any money is spent, to learn that the file can be written. */
  open(): void {
    this.#using('a+', (file) => {
      const { size, wholeBytes, lacksNewline } = this.#inspect(file);
      if (lacksNewline) appendFileSync(file, '\n');
      if (wholeBytes === size) return;
      ftruncateSync(file, wholeBytes);
      this.#options.onRepair?.();
    });
    this.#endsWhole = true;
  }

  append(entry: Entry): void {
    if (!this.#endsWhole) this.open();
    this.#using('a', (file) => appendFileSync(file, `${JSON.stringify(entry)}\n`));
  }

  #using<Result>(flags: 'r' | 'a' | 'a+', use: (file: number) => Result): Result {
    let file: number | undefined;
    try {
      if (flags === 'a+') makeFolderOf(this.path);
      file = openSync(this.path, flags, OWNER_ONLY);
      return use(file);
    } catch (cause) {
      this.#endsWhole = false;
      throw fileError(this.path, cause);
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  #inspect(file: number): { size: number; wholeBytes: number; lacksNewline: boolean } {
    const { size } = fstatSync(file);
    const tail = unfinishedLine(file, size);
    const text = tail.toString();
    if (text === '' || isJsonObject(text)) return { size, wholeBytes: size, lacksNewline: text !== '' };
    const start = `{"${this.#options.firstKey}":`;
    if (!start.startsWith(text.slice(0, start.length)))
      throw new InputError(`${this.path}: is not ${this.#options.kind}, so nothing is added to it`);
    return { size, wholeBytes: size - tail.length, lacksNewline: false };
  }
}

function isJsonObject(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

function unfinishedLine(file: number, size: number): Buffer {
  const pieces: Buffer[] = [];
  for (let end = size; end > 0; end -= SCAN_BYTES) {
    const piece = Buffer.alloc(Math.min(SCAN_BYTES, end));
    readSync(file, piece, 0, piece.length, end - piece.length);
    const newline = piece.lastIndexOf(NEWLINE);
    pieces.unshift(piece.subarray(newline + 1));
    if (newline >= 0) break;
  }
  return Buffer.concat(pieces);
}
