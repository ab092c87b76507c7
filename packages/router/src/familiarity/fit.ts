import type { Row } from '../fit/dataset.ts';
import { sharesOf, VOCABULARY_BITS, wordsOf, type Familiarity } from './predict.ts';

/** Each of the two limits turns away about this share of requests that are like the training questions. */
const MISJUDGED = 0.01;

export function fitFamiliarity(rows: readonly Row[]): Familiarity {
  const conversations = [...Map.groupBy(rows, ({ conversation }) => conversation).values()].map((steps) =>
    steps.map(({ request }) => wordsOf(request)),
  );
  const counts = new Map<number, number>();
  for (const steps of conversations)
    for (const word of new Set(steps.flatMap((words) => [...words]))) counts.set(word, (counts.get(word) ?? 0) + 1);
  const bits = Buffer.alloc(VOCABULARY_BITS / 8);
  for (const word of counts.keys()) bits[word >> 3]! |= 1 << (word & 7);
  const common = new Set([...counts.keys()].filter((word) => counts.get(word)! > conversations.length / 2));

  // A question is judged as a new one would be: by the words of the other conversations.
  const shares = conversations.flat().map((words) => sharesOf(words, common, (word) => counts.get(word)! > 1));
  const limit = (measure: 'known' | 'common'): number =>
    Float64Array.from(shares, (each) => each[measure]).sort()[Math.floor(MISJUDGED * shares.length)]!;
  return {
    vocabulary: bits.toString('base64'),
    common: [...common],
    leastKnown: limit('known'),
    leastCommon: limit('common'),
  };
}
