import { Fault } from './fault.ts';

const MAX_NESTING = 128;
/** Checking a request takes time and memory for each value, however short. */
const MAX_VALUES = 500_000;

/** A native search costs as much as reading this many bytes one by one. */
const SEARCH_COST = 32;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** Measures JSON as it arrives, so that a body past the limits is refused before a parser sees it. */
export class JsonScan {
  #depth = 0;
  #values = 0;
  #inString = false;
  /** 1 when the last chunk ended on a backslash. */
  #skip = 0;

  /** How many values the chunk adds: one for each comma, list and object. */
  add(chunk: Buffer): number {
    const { length } = chunk;
    let [at, values] = [this.#skip, 0];
    while (at < length) {
      if (this.#inString && (at = endOfString(chunk, at)) >= length) break;
      const byte = chunk[at++];
      if (byte === QUOTE) this.#inString = !this.#inString;
      else if (byte === COMMA) values++;
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) this.#depth--;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        values++;
        if (++this.#depth > MAX_NESTING)
          throw new Fault(400, 'nested_too_deeply', `The request is nested more than ${MAX_NESTING} levels deep.`);
      }
    }
    this.#skip = at - length;
    if ((this.#values += values) > MAX_VALUES)
      throw new Fault(413, 'request_too_large', `The request holds more than ${MAX_VALUES} JSON values.`);
    return values;
  }
}

/** The place of the closing quote. Without one, the chunk's length, or one more if it ends inside an escape. */
function endOfString(chunk: Buffer, start: number): number {
  let at = start;
  while (at < chunk.length) {
    for (const stop = Math.min(at + SEARCH_COST, chunk.length); at < stop; at++) {
      if (chunk[at] === QUOTE) return at;
      if (chunk[at] === BACKSLASH) at++;
    }
    if (at >= chunk.length) break;
    const quote = chunk.indexOf(QUOTE, at);
    const end = quote === -1 ? chunk.length : quote;
    let backslashes = 0;
    while (end - backslashes > at && chunk[end - backslashes - 1] === BACKSLASH) backslashes++;
    at = end + (backslashes % 2);
  }
  return at;
}
