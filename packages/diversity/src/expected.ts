import type { ModelRequest, ReadReply } from '@daa/spec';
import { conclusionOf, markedAnswerIn, markedAnswerOf, NUMBER } from './final-answer.ts';
import { readAnswer, UNMARKED } from './read-text.ts';
import { cuesOf, type Cues } from './request-cues.ts';
import { spokenText } from './text.ts';

/** Words beside a number that deny it or change its size. */
const ALTERS =
  /\b(?:no|not|never|cannot|unless|if|wrong|incorrect|or|least|most|over|under|above|below|up to|than|about|around|approximately|roughly|nearly|almost|maybe|perhaps|minus|negative|half|twice|dozens?|hundreds?|thousands?|[mb]illions?|trillions?|[mb]n|k|loss|squared|cubed|root|pi)\b|n['’]t\b|[<>≤≥±√^]|\d[a-z]/i;

const QUANTITY = /^quantity:([^|]*)\|(.*)$/;

/**
 * Whether a reply's final answer is the expected one, whatever working surrounds it. A model is very unlikely to hit
 * a known label by chance, so this forgives what agreement cannot: a capital, or a unit that only one side gives.
 */
export function givesExpected(read: ReadReply, expected: string): boolean {
  const { reading, request } = read;
  if (reading.kind === 'tool-calls' || reading.kind === 'empty' || reading.key.startsWith(UNMARKED)) return false;
  const cues = { ...cuesOf(request), asksAmount: true, asksName: true };
  const wanted = readAnswer(expected, cues).key;
  const marked = markedAnswerIn(read, cues) ?? reading.value;
  const isAltered = reading.kind === 'final' && ALTERS.test(reading.value.replace(marked, ' '));
  return [reading.value, isAltered ? reading.value : marked].some((answer) => {
    const { key } = readAnswer(answer, cues);
    return key === wanted || (!cues.literal && isAmount(answer, wanted, cues));
  });
}

/** Whether a reply concludes with the expected number, as in "Ann has 4 × 5 = 20 apples". */
export function concludesWith(reply: string, expected: string, request?: ModelRequest): boolean {
  const cues = { ...cuesOf(request), asksAmount: true };
  const conclusion = conclusionOf(markedAnswerOf(reply, cues) ?? spokenText(reply));
  return !cues.literal && isAmount(conclusion, readAnswer(expected, cues).key, cues);
}

/** Whether the one number in a short text is the wanted amount, with no other unit than the wanted one. */
function isAmount(text: string, wanted: string, cues: Cues): boolean {
  const [, amount, unit] = QUANTITY.exec(wanted) ?? [];
  if (amount === undefined || text.includes('\n')) return false;
  const [number, ...others] = text.replace(/-([$€£])/, '$1-').matchAll(NUMBER);
  if (!number || others.length > 0 || ALTERS.test(text)) return false;
  const stated = unit === '' ? number[0] : text.slice(Math.max(0, number.index - 1)).trim();
  const [, statedAmount, statedUnit] = QUANTITY.exec(readAnswer(stated, cues).key) ?? [];
  return statedAmount === amount && (statedUnit === '' || statedUnit === unit);
}
