import type { Embedder } from './embedder.ts';
import { normalize } from './vectors.ts';
import weights from './weights/lexical.json' with { type: 'json' };

const SIZE = 512;
const MAX_CHARACTERS = 4000;
/** Features are counted in a table much wider than the vector, so that each is damped by its own count. */
const TABLE_BITS = 16;
const GRAM_LENGTH = 4;

/** Each kind of feature hashes from its own seed. */
const SEEDS = { word: 0x811c9dc5, pair: 0x1b873593, gram: 0x2c1b3c6d };
const FNV_PRIME = 0x01000193;
const GOLDEN_RATIO = 0x9e3779b1;
const SPACE = ' '.charCodeAt(0);
const ZERO = '0'.charCodeAt(0);
const NINE = '9'.charCodeAt(0);
const LETTER_A = 'a'.charCodeAt(0);
const LETTER_Z = 'z'.charCodeAt(0);
const LAST_ASCII = 127;

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, FNV_PRIME);
  return product ^ (product >>> 15);
}

/** Lower case, with one space for each run of white space, and 0 for each digit so that only a number's shape counts. */
function shapeOf(text: string): number[] {
  const lowerCase = text.toLowerCase();
  const codes = [SPACE];
  for (let index = 0; index < lowerCase.length; index++) {
    const code = lowerCase.charCodeAt(index);
    if (code > SPACE) codes.push(code >= ZERO && code <= NINE ? ZERO : code);
    else if (codes.at(-1) !== SPACE) codes.push(SPACE);
  }
  if (codes.at(-1) !== SPACE) codes.push(SPACE);
  return codes;
}

function isWordCharacter(code: number): boolean {
  return (code >= LETTER_A && code <= LETTER_Z) || code === ZERO || code > LAST_ASCII;
}

/** Hashes each word, each pair of neighbours and each character n-gram. A punctuation mark counts as a word. */
function hashFeatures(codes: readonly number[]): number[] {
  const hashes: number[] = [];
  let previousWord = 0;
  let word = SEEDS.word;
  for (let index = 1; index < codes.length; index++) {
    if (index >= GRAM_LENGTH - 1) {
      let gram = SEEDS.gram;
      for (let back = 0; back < GRAM_LENGTH; back++) gram = mix(gram, codes[index - back]!);
      hashes.push(gram);
    }
    const code = codes[index]!;
    if (code === SPACE) continue;
    word = mix(word, code);
    if (isWordCharacter(code) && isWordCharacter(codes[index + 1]!)) continue;
    hashes.push(word, mix(mix(SEEDS.pair, previousWord), word));
    previousWord = word;
    word = SEEDS.word;
  }
  return hashes;
}

/** Hashed words, word pairs and character n-grams. It needs no download, and no vocabulary. */
export function lexicalEmbedder(): Embedder {
  const counts = new Uint16Array(2 ** TABLE_BITS);
  return {
    id: 'lexical-1',
    size: SIZE,
    maxCharacters: MAX_CHARACTERS,
    weights,
    embed(text) {
      const slots: number[] = [];
      for (const hash of hashFeatures(shapeOf(text))) {
        const slot = Math.imul(hash, GOLDEN_RATIO) >>> (32 - TABLE_BITS);
        if (counts[slot]!++ === 0) slots.push(slot);
      }
      const vector = new Float32Array(SIZE);
      for (const slot of slots) {
        // Random signs make the features that share a dimension cancel, on average.
        const sign = slot & 1 ? -1 : 1;
        vector[(slot >>> 1) % SIZE]! += sign * Math.sqrt(counts[slot]!);
        counts[slot] = 0;
      }
      return normalize(vector);
    },
  };
}
