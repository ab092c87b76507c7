import { textOf, type ModelRequest } from '@daa/spec';
import { excerpt, hashOf } from '../features/text.ts';

/** What the training questions looked like. It holds hashes of words, and no text. */
export interface Familiarity {
  /** One bit for each hashed word that occurred, in base 64. */
  vocabulary: string;
  /** The hashes of the words that most questions had, such as those of a template. */
  common: number[];
  /** The least shares, of a request's other words that are known and of the common words that it has. */
  leastKnown: number;
  leastCommon: number;
}

export const VOCABULARY_BITS = 2 ** 17;
// Scripts without spaces count by the character.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{L}+/gu;

/** The hashed words of the latest user turn. */
export function wordsOf({ messages }: ModelRequest): Set<number> {
  const turn = messages.findLast(({ role }) => role === 'user');
  const words = turn && excerpt(textOf(turn)).toLowerCase().match(WORD);
  return new Set(words?.map((word) => hashOf(word) % VOCABULARY_BITS));
}

export function sharesOf(
  words: ReadonlySet<number>,
  common: ReadonlySet<number>,
  isKnown: (word: number) => boolean,
): { known: number; common: number } {
  let [usual, known] = [0, 0];
  for (const word of words) {
    if (common.has(word)) usual++;
    else if (isKnown(word)) known++;
  }
  return {
    known: words.size > usual ? known / (words.size - usual) : 1,
    common: common.size > 0 ? usual / common.size : 1,
  };
}

export function familiarityTest({
  vocabulary,
  common,
  leastKnown,
  leastCommon,
}: Familiarity): (request: ModelRequest) => boolean {
  const bits = Buffer.from(vocabulary, 'base64');
  const commonWords = new Set(common);
  return (request) => {
    const shares = sharesOf(wordsOf(request), commonWords, (word) => (bits[word >> 3]! & (1 << (word & 7))) !== 0);
    return shares.known >= leastKnown && shares.common >= leastCommon;
  };
}
