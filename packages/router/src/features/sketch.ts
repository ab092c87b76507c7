import type { Reading } from '@daa/spec';
import { excerpt, hashOf } from './text.ts';

const WORDS = 16;
const GRAM_LENGTH = 3;

/** The character n-grams of an answer, hashed into a set of bits. It tells a near miss from a different answer. */
export type Sketch = Int32Array;

export function sketchOf({ key }: Reading): Sketch {
  const text = ` ${excerpt(key).toLowerCase()} `;
  const bits = new Int32Array(WORDS);
  for (let end = GRAM_LENGTH; end <= text.length; end++) {
    const hash = hashOf(text, end - GRAM_LENGTH, end);
    bits[(hash >>> 5) % WORDS]! |= 1 << (hash & 31);
  }
  return bits;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Jaccard similarity, from 0 to 1. */
export function similarity(first: Sketch, second: Sketch): number {
  let shared = 0;
  let either = 0;
  for (let word = 0; word < WORDS; word++) {
    shared += countBits(first[word]! & second[word]!);
    either += countBits(first[word]! | second[word]!);
  }
  return shared / Math.max(either, 1);
}
