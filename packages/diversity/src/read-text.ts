import type { Reading } from '@daa/spec';
import { answerKey, textKey } from './answer-key.ts';
import { findObject, type Field } from './json-fields.ts';
import { canonicalJson, parseJson } from './json.ts';
import { BOX, sentenceStart, spansOf, STATEMENT, withSurroundings, type Marker, type Span } from './marks.ts';
import { USUAL_FORMAT, type PromptFormat } from './prompt-format.ts';
import { squeeze, type Cues } from './request-cues.ts';
import { isShort, programsIn, unfenced } from './text.ts';

/** Starts the key of a reply that lacks the marks that its prompt asked for. */
export const UNMARKED = 'unmarked:';

const MAX_BARE_WORDS = 8;
const MAX_STATED_WORDS = 12;
const MAX_CODE_WORDS = 3;
const MAX_SENTENCE_LENGTH = 300;
const COPULA = / (?:is|are|was|were|equals) |=/;
const ANSWER_NAME = /^(?:final[ _]?)?answer$/i;
const CLASS_LABEL = /^(?:category|class|label|sentiment): (?=\S+$)/i;
const OPENING_MARK =
  /^[\s*#$\\([]{0,8}(?:<(?:final_)?answer>|boxed\{|(?:(?:so|therefore|thus),? )?(?:the |my )?(?:final |correct )?(?:answer|option|choice)(?: is\b|\*{0,2}:|\n))/i;
const QUERY_END = /(?<=^(?:SELECT|WITH)\s.*);$/s;

/** Reads an answer that has already been set apart from its reply. */
export function readAnswer(answer: string, cues: Cues): Reading {
  return { kind: 'final', value: answer, key: answerKey(withoutSubject(unfenced(answer) ?? answer, cues), cues) };
}

/** Reads the part of a reply that the format points to. Without one, all of the reply counts. */
export function readText(text: string, cues: Cues, format: PromptFormat): Reading {
  const formatted = readMarked(text, cues, format) ?? readObject(text, cues, format);
  if (formatted) return formatted;
  const reading = readOnlyMark(text, cues) ?? readWhole(text, cues);
  // The caller's parser would miss an answer without its marks, so it cannot stand in for one that has them.
  const lacksMarks =
    format !== USUAL_FORMAT &&
    format.markers.some(isForParser) &&
    !format.markers.some((marker) => spansOf(text, marker).length > 0);
  return lacksMarks ? { ...reading, key: UNMARKED + reading.key } : reading;
}

function isForParser(marker: Marker): boolean {
  return marker !== BOX && marker !== STATEMENT;
}

/** What comes before the first marked sentence is working. All from there on counts. */
export function readMarked(
  whole: string,
  cues: Cues,
  format: Pick<PromptFormat, 'markers' | 'workingLabels'>,
): Reading | undefined {
  if (format.markers.length === 0 || isJson(whole)) return undefined;
  const text = withoutClosingWorking(whole, format);
  const found = format.markers.flatMap((marker) => spansOf(text, marker));
  // In "The answer is \boxed{5}", the box is the mark.
  const spans = found
    .filter(
      (span) =>
        !found.some(
          (inner) => inner.start > span.start && inner.end <= span.end && inner.marker.after && !span.marker.after,
        ),
    )
    .sort((first, second) => first.start - second.start);
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last) return undefined;

  const isBlock = isForParser(last.marker) && last.marker.after !== undefined && last.answer.includes('\n');
  const working = text.slice(0, sentenceStart(text, first));
  const mayHoldWork = cues.asksWork || (format === USUAL_FORMAT && programsIn(working).length > 0);
  if (mayHoldWork && working.trim() !== '' && !isBlock) return undefined;
  if (cues.asksSeveral && spans.length === 1 && !isForParser(first.marker) && first.start > 0) return undefined;
  const claimOf = ({ answer, marker }: Span): string =>
    (isForParser(marker) ? marker.before : '') + answerKey(answer, cues);
  if (spans.length > 1 && new Set(spans.map(claimOf)).size > 1)
    return { ...readWhole(text.slice(working.length), cues), kind: 'final' };
  if (isBlock) return readAnswer(last.answer, cues);
  // A program reads a closed line such as `Answer("B")`, and never sees the lines below it.
  const isCall = isForParser(last.marker) && /^["']?[)\]]/.test(last.marker.after ?? '');
  const lineEnd = isCall ? text.indexOf('\n', last.end) : -1;
  const answer = withSurroundings(lineEnd < 0 ? text : text.slice(0, lineEnd), last, cues);
  if (answer === undefined) return undefined;
  const isAlone = answer === last.answer && last.marker.after !== undefined;
  return isAlone || isShort(answer, MAX_STATED_WORDS)
    ? readAnswer(answer, cues)
    : { ...readAnswer(answer, cues), kind: 'prose' };
}

/** Cuts a section of working that the format puts after the answer. */
function withoutClosingWorking(
  text: string,
  { markers, workingLabels }: Pick<PromptFormat, 'markers' | 'workingLabels'>,
): string {
  const start = Math.max(-1, ...workingLabels.map((label) => text.lastIndexOf(`\n${label}`)));
  return start < 0 || markers.some((marker) => spansOf(text.slice(start), marker).length > 0)
    ? text
    : text.slice(0, start);
}

/** A mark that the prompt did not ask for says nothing more than its answer, when it opens the reply. */
function readOnlyMark(text: string, cues: Cues): Reading | undefined {
  if (!OPENING_MARK.test(text)) return undefined;
  const spans = USUAL_FORMAT.markers.map((marker) => spansOf(text, marker));
  const isOnly =
    spans.every(({ length }) => length <= 1) && spans.flat().some((span) => sentenceStart(text, span) === 0);
  return isOnly ? readMarked(text, cues, USUAL_FORMAT) : undefined;
}

function readObject(text: string, cues: Cues, format: PromptFormat): Reading | undefined {
  const { workingFields, showsJson } = format;
  const found = findObject(text);
  if (!found) return undefined;
  const { fields, before, after } = found;
  const isWorking = ([name, value]: Field): boolean =>
    workingFields.includes(name.toLowerCase()) &&
    (typeof value === 'string' || Array.isArray(value)) &&
    // A short reason is a code, such as "expired".
    (name !== 'reason' || (typeof value === 'string' && !isShort(value, MAX_CODE_WORDS)));
  const compared = fields.filter((field) => !isWorking(field));
  if (compared.length === 0) return undefined;
  if (before + after === '' && isWellFormed(text)) return readFields(compared, cues);
  const keepsFormat = showsJson && (compared.length < fields.length || fields.some(([name]) => ANSWER_NAME.test(name)));
  const isInProgram = before.split('```').length % 2 === 0;
  const goesOn = format === USUAL_FORMAT || workingFields.length === 0 ? after !== '' : /\{"|```/.test(after);
  const hidesMore = isInProgram || goesOn || (cues.asksWork && before !== '');
  return keepsFormat && !hidesMore ? readFields(compared, cues) : undefined;
}

export function readFields(fields: readonly Field[], cues: Cues): Reading | undefined {
  const [name, value] = fields[0]!;
  const isAnswer = fields.length === 1 && ANSWER_NAME.test(name);
  if (isAnswer && typeof value === 'string') return value === '' && !cues.literal ? undefined : readAnswer(value, cues);
  const object = Object.fromEntries(fields);
  const json = Object.keys(object).length === fields.length ? canonicalJson(isAnswer ? value : object) : undefined;
  if (json === undefined) return undefined;
  return isAnswer ? readAnswer(json, cues) : { kind: 'final', value: json, key: textKey(json) };
}

function readWhole(text: string, cues: Cues): Reading {
  const value = unfenced(text) ?? text;
  const structure = /^[{[]/.test(value) ? (canonicalLines([value]) ?? canonicalLines(value.split('\n'))) : undefined;
  if (structure) return { kind: 'final', value, key: textKey(structure) };

  const answer = withoutSubject(value, cues).replace(cues.asksName ? CLASS_LABEL : /^/, '');
  const isQuery = /^(?:SELECT|WITH)\s/.test(value);
  const key = answerKey(answer.replace(QUERY_END, ''), value === text && !isQuery ? cues : { ...cues, literal: true });
  return { kind: isShort(answer, MAX_BARE_WORDS) ? 'final' : 'prose', value: answer, key };
}

function canonicalLines(lines: readonly string[]): string | undefined {
  const canonical: string[] = [];
  for (const line of lines) {
    const parsed = parseJson(line);
    const json = parsed === undefined ? undefined : canonicalJson(parsed);
    if (json === undefined) return undefined;
    canonical.push(json);
  }
  return canonical.join('\n');
}

function isJson(text: string): boolean {
  const value = unfenced(text) ?? text;
  return /^(?:\{|\[\s{0,80}[{"[])/.test(value) && /[}\]]$/.test(value);
}

function isWellFormed(text: string): boolean {
  return parseJson(unfenced(text) ?? text) !== undefined;
}

/** To "What is the capital of France?", "The capital of France is Paris" says "Paris", and so does its reverse. */
function withoutSubject(text: string, { subject }: Cues): string {
  const copula = subject && text.length <= MAX_SENTENCE_LENGTH && COPULA.exec(text);
  if (!copula) return text;
  const [before, after] = [text.slice(0, copula.index), text.slice(copula.index + copula[0].length)];
  if (squeeze(before) === subject) return after.trim();
  return squeeze(after) === `${subject}.` ? before.trim() : text;
}
