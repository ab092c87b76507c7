import type { ReadReply } from '@daa/spec';
import { findObject } from './json-fields.ts';
import { spansOf } from './marks.ts';
import { USUAL_FORMAT } from './prompt-format.ts';
import { readFields } from './read-text.ts';
import type { Cues } from './request-cues.ts';
import { isShort, spokenText } from './text.ts';

const ANSWER_FIELD = /^(?:(?:final[ _]?)?answer|result)$/i;
const CLOSING_LENGTH = 300;
const MAX_STATED_WORDS = 12;
const SENTENCE_END = /\n|(?<=[.!?]) (?=\p{Lu})/u;
const GROUNDS = /(?<=\d.*) (?:because|since|in|for|after|across) .*\d.*/;
const BOLD_NUMBER = /\*\*[^*\d]{0,40}\d[^*]{0,40}\*\*/;

export const NUMBER = /(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?/g;

/** The answer that a reply marks last, whatever else it says. That is too loose to agree by. */
export function markedAnswerOf(text: string, cues: Cues): string | undefined {
  const field = findObject(text)?.fields.findLast(([name]) => ANSWER_FIELD.test(name));
  if (field) return readFields([['answer', field[1]]], cues)?.value;
  for (const marker of USUAL_FORMAT.markers) {
    const answer = spansOf(text, marker).at(-1)?.answer;
    if (answer !== undefined && marker.after) return answer;
    const line = answer?.split('\n', 1)[0];
    if (line !== undefined && isShort(line, MAX_STATED_WORDS)) return line;
  }
  return undefined;
}

/** The marked answer within a reading, which keeps the words beside a mark but not always the mark itself. */
export function markedAnswerIn({ reply, reading: { value } }: ReadReply, cues: Cues): string | undefined {
  const marked = markedAnswerOf(spokenText(reply.text), cues);
  return marked !== undefined && value.includes(marked) ? marked : undefined;
}

/** A text's one sentence with a number in bold, or else its last, without its grounds or its sums. */
export function conclusionOf(text: string): string {
  const sentences = text.slice(-10 * CLOSING_LENGTH).split(SENTENCE_END);
  const stressed = sentences.filter((sentence) => BOLD_NUMBER.test(sentence));
  const conclusion = stressed.length === 1 ? stressed[0]! : sentences.at(-1)!;
  return conclusion.length > CLOSING_LENGTH
    ? ''
    : conclusion.replaceAll('**', '').replace(GROUNDS, '').split('=').at(-1)!.trim();
}
