import type { Reading } from '@daa/spec';
import { answerKey, textKey } from './answer-key.ts';
import { holdsProgram } from './code-blocks.ts';
import { findAnswerFields } from './json-fields.ts';
import { canonicalJson, parseJson } from './json.ts';
import { isOnlyMarks, isRetracted, markedAnswers } from './marks.ts';
import { quantityKey } from './quantity.ts';
import { squeeze, type Cues } from './request-cues.ts';
import { countWords } from './words.ts';

const MAX_BARE_WORDS = 8;
const MAX_BARE_LENGTH = 120;
const MAX_SENTENCE_LENGTH = 300;
const THINKING = /^\s*<(think|thinking)>.*?<\/\1>/s;
const FENCED = /^```[\w+-]{0,20}\n(.*)\n```$/s;
const COPULA = / (?:is|are|was|were|equals) |=/;

/** Reads an answer that has already been set apart from its reply. */
export function readAnswer(answer: string, cues: Cues): Reading {
  return { kind: 'final', value: answer, key: answerKey(withoutSubject(unfenced(answer) ?? answer, cues), cues, true) };
}

/** Undefined when nothing is left once the model's thinking is put aside. */
export function readText(reply: string, cues: Cues): Reading | undefined {
  const text = reply.replaceAll('\r\n', '\n').replace(THINKING, '').trim();
  if (text === '') return undefined;
  if (cues.asksTags && !/<\/answer>/i.test(text)) return { kind: 'prose', value: text, key: `untagged:${text}` };
  return readMarked(text, cues) ?? readClosingAmount(text, cues) ?? readWhole(text, cues);
}

function readMarked(text: string, cues: Cues): Reading | undefined {
  const fields = findAnswerFields(text);
  const marked = isJson(text) ? [] : markedAnswers(text);
  if (!isJson(text) && leavesMuchOut(text, marked, cues)) return undefined;
  // An object quoted in the working gives way to the reply's own answer tag.
  if (fields && !(marked.length > 0 && /<\/answer>/i.test(text))) {
    if (fields.answer === '' && !cues.literal) return undefined;
    const reading = readAnswer(fields.answer, cues);
    return fields.rest ? { ...reading, key: `fields:${JSON.stringify([reading.key, fields.rest])}` } : reading;
  }
  const parts = marked.map((answer) => readAnswer(answer, cues));
  if (parts.every(({ key }) => key === parts[0]!.key)) return parts[0];
  return { kind: 'final', value: marked.join('\n'), key: `parts:${JSON.stringify(parts.map(({ key }) => key))}` };
}

/** Whether the text outside the marks may be more than working: a correction, another part, or the work itself. */
function leavesMuchOut(text: string, marked: readonly string[], cues: Cues): boolean {
  if (!cues.asksTags && isRetracted(text)) return true;
  // A prompt that shows a mark has said where the answer goes, and its other questions may be examples.
  const isUnguided = !cues.asksTags && !cues.showsMark;
  const lacksParts = cues.parts > Math.max(1, marked.length);
  const needsMore = cues.asksWork || (isUnguided && (lacksParts || holdsProgram(text)));
  return needsMore && !isOnlyMarks(text, marked);
}

/** Working that ends by stating the amount that was asked for. */
function readClosingAmount(text: string, cues: Cues): Reading | undefined {
  if (!cues.asksQuantity || cues.literal || leavesMuchOut(text, [], cues)) return undefined;
  const sentences = text.slice(-MAX_SENTENCE_LENGTH).split(/\n|(?<=[.!?]) (?=\p{Lu})/u);
  const closing = sentences.at(-1)!.replaceAll('**', '').trim();
  const concludes = sentences.length > 1 && /^(?:so|therefore|thus|hence|in total|altogether)\b/i.test(closing);
  const key = concludes ? quantityKey(closing, true, cues) : undefined;
  return key ? { kind: 'final', value: closing, key } : undefined;
}

function readWhole(text: string, cues: Cues): Reading {
  const value = unfenced(text) ?? text;
  const parsed = /^[{[]/.test(value) ? parseJson(value) : undefined;
  const structure = parsed !== undefined && canonicalJson(parsed);
  if (structure) return { kind: 'final', value, key: textKey(structure) };

  const answer = withoutSubject(value, cues);
  const isShort = answer.length <= MAX_BARE_LENGTH && countWords(answer) <= MAX_BARE_WORDS;
  const key = answerKey(answer, value === text ? cues : { ...cues, literal: true }, false);
  return { kind: isShort || !key.startsWith(textKey('')) ? 'final' : 'prose', value: answer, key };
}

function isJson(text: string): boolean {
  const value = unfenced(text) ?? text;
  return /^[{[]/.test(value) && /[}\]]$/.test(value);
}

function unfenced(text: string): string | undefined {
  const inner = FENCED.exec(text)?.[1];
  return inner?.includes('```') ? undefined : inner;
}

/** To "What is the capital of France?", "The capital of France is Paris" says "Paris", and so does its reverse. */
function withoutSubject(text: string, { subject }: Cues): string {
  const copula = subject && text.length <= MAX_SENTENCE_LENGTH && COPULA.exec(text);
  if (!copula) return text;
  const [before, after] = [text.slice(0, copula.index), text.slice(copula.index + copula[0].length)];
  if (squeeze(before) === subject) return after.trim();
  return squeeze(after) === `${subject}.` ? before.trim() : text;
}
