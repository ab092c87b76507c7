import { endOfBrackets } from './json.ts';
import type { Cues } from './request-cues.ts';
import { wordsIn } from './text.ts';

/** The text on either side of an answer. With no `after`, the answer runs to the next such marker or to the end. */
export interface Marker {
  before: string;
  after?: string | undefined;
}

/** A marked answer, and where its marks start and end. */
export interface Span {
  answer: string;
  start: number;
  end: number;
  marker: Marker;
}

export const BOX: Marker = { before: '\\boxed{', after: '}' };
/** Stands for all the ways to say it: "The correct option is", "Final answer:" and so on. */
export const STATEMENT: Marker = { before: 'The answer is' };

const STATEMENTS =
  /\b(?:the|my) (?:final |correct )?(?:answer|option|choice) is\b:?|\b(?:final )?answer\*{0,2}:|^#{1,4} final answer$|^#### (?=-?\d[\d,.]*$)/gim;
const MAX_SPANS = 100;
const MAX_LEAD_LENGTH = 300;
const SENTENCE_END = /\n|[.!?] |。/;
const GAP_BEFORE_BOX = /(?<=[\p{L}:,])(?:\s|\\\[|\$)+$/u;
const DECORATION = /\*\*|\\[()[\]]|\$\$|^[\s#>]+/g;
const CONNECTIVE = /(?:^|[,;] )(?:and )?(?:so|therefore|thus|hence|finally)\b,?/i;
const CLAUSE_START = new RegExp(`${CONNECTIVE.source}|, `, 'i');
const COPULA = /\b(?:is|are|was|were|equals)\b:?|[=:]/g;
/** Starts with one variable or with plain arithmetic, and holds no other claim. */
const SUM = /^(?:\p{L} ?=|(?:\\[a-z]+|[^\p{L}=])*=)(?<![<>!]=)[^,;<>!]*$/u;
const NEUTRAL_WORDS = new Set('the a of there it final correct answer result value number total'.split(' '));

/** The answers that a marker sets apart, in order. None when there are too many to be one reply's answer. */
export function spansOf(text: string, marker: Marker): Span[] {
  const spans: Span[] = [];
  const opening = marker.before === STATEMENT.before ? new RegExp(STATEMENTS) : patternOf(marker.before);
  const closing = marker.after === undefined ? undefined : patternOf(marker.after);
  for (let match = opening.exec(text), count = 0; match; count++) {
    if (count === MAX_SPANS) return [];
    const [start, from] = [match.index, opening.lastIndex];
    match = opening.exec(text);
    const inside = text.slice(from, match?.index);
    let [length, closeLength] = [inside.length, 0];
    if (marker.before === BOX.before) [length, closeLength] = [endOfBrackets(`{${inside}`, 0) - 2, 1];
    else if (closing) [length, closeLength] = [inside.search(closing), marker.after!.length];
    const answer = closing ? inside.slice(0, length) : inside.replaceAll('**', '');
    if (length >= 0 && answer.trim() !== '')
      spans.push({ answer: answer.trim(), start, end: from + length + closeLength, marker });
  }
  return spans;
}

function patternOf(literal: string): RegExp {
  // Models often put a label in bold, with the colon inside or outside.
  return new RegExp(literal.replace(/[^\p{L}\p{N}_]/gu, escaped).replace(/\\u\{3a\}/g, '\\*{0,2}:'), 'giu');
}

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

/** Where the sentence that holds a mark starts. */
export function sentenceStart(text: string, { start, marker }: Span): number {
  const lead = text.slice(Math.max(0, start - MAX_LEAD_LENGTH), start);
  // A box on a line of its own may finish the sentence above it.
  const joined = marker.before === BOX.before ? lead.replace(GAP_BEFORE_BOX, (gap) => ' '.repeat(gap.length)) : lead;
  return start - joined.split(SENTENCE_END).at(-1)!.length;
}

/**
 * A marked answer with the words of its own sentence, as in "at least \boxed{7} days", and all that follows it. Only a
 * lead that is known to add nothing is left out.
 */
export function withSurroundings(text: string, span: Span, cues: Cues): string | undefined {
  let lead = text.slice(sentenceStart(text, span), span.start).replace(DECORATION, '');
  let tail = text.slice(span.end).replace(/\*\*|\\[)\]]|\$\$|^\s*```$/g, '');
  if (tail.startsWith('$')) [lead, tail] = [lead.replace(/(?<!\\)\$(?=[^$]*$)/, ''), tail.slice(1)];
  const isStatement = span.marker.after === undefined;
  const clause = lead
    .split(isStatement ? CLAUSE_START : CONNECTIVE)
    .at(-1)!
    .trimStart();
  // In "some think the answer is 5", the words mark nothing.
  if (isStatement && wordsIn(clause).some((word) => !NEUTRAL_WORDS.has(word))) return undefined;
  return `${isStatement || addsNothing(clause, cues) ? '' : clause}${span.answer}${/^\s*[.。]?\s*$/.test(tail) ? '' : tail}`.trim();
}

/** True of "the number of apples is", where the question asks for it, and of a sum that ends in an equals sign. */
function addsNothing(lead: string, { words }: Cues): boolean {
  const pieces = lead.trim().split(COPULA);
  if (pieces.at(-1) !== '') return false;
  if (/=\s*$/.test(lead) && !/(?<![\\\p{L}])\p{L}{2}/u.test(lead)) return SUM.test(lead.trim());
  // Where the question offers a choice, its own words can state either side.
  const isKnown = (word: string): boolean => NEUTRAL_WORDS.has(word) || (words.has(word) && !words.has('or'));
  return pieces.length <= 2 && wordsIn(pieces[0]!).every(isKnown);
}
