import { isInProgram } from './code-blocks.ts';
import { endOfBrackets } from './json.ts';
import { isKnownUnit, unitWords } from './units.ts';
import { countWords, NEGATION } from './words.ts';

const ANSWER_TAG = /<(\/?)(?:final[_ -]?)?answer>/gi;
const BOX = '\\boxed{';
const STATEMENT =
  /\b(?:the|my) (?:final |correct )?(?:answer|option|choice) is\b:?|(?:^[#*\d.) ]{0,8}|\bfinal )answer\*{0,2}:|^#{1,4} final answer$|^#### (?=-?\d[\d,.]*$)/gim;
const EXPLANATION = /\n[\s*#]{0,8}(?:explanation|reasoning|rationale)\b/i;
const AFTER_BOX = /^(?:\$|\s?\\\))? ?(?:\\text\{ ?)?([\p{L}%°/]+(?: per \p{L}+)?)/u;
const ANY_MARK = new RegExp(String.raw`\\boxed\{|answer>|answer["'] ?:|${STATEMENT.source}`, 'gim');
const RETRACTION =
  /\b(?:wait|oops|actually|correction|scratch that|on second thoughts?|mistake|miscalculated|(?:that|this)(?: is|['’]s| was) (?:wrong|incorrect|not right))\b/i;
const MAX_PARTS = 100;
const LOOK_BACK = 120;
const MAX_STATED_WORDS = 12;

/** The answers that a reply sets apart, in order. There are several when a question has parts or a model wavers. */
export function markedAnswers(text: string): string[] {
  for (const find of [tagged, boxed, stated]) {
    const answers = find(text).filter((answer) => answer.trim() !== '');
    if (answers.length > 0) return answers.length <= MAX_PARTS ? answers : [];
  }
  return [];
}

/** Whether the reply has second thoughts after its last marked answer. */
export function isRetracted(text: string): boolean {
  let lastMark = text.length;
  for (const { index } of text.matchAll(ANY_MARK)) lastMark = index;
  return RETRACTION.test(text.slice(lastMark));
}

/** Whether the reply holds nothing but these answers and their marks. */
export function isOnlyMarks(text: string, answers: readonly string[]): boolean {
  return lettersIn(text.replace(ANY_MARK, '')) <= lettersIn(answers.join(''));
}

function lettersIn(text: string): number {
  return text.replace(/[^\p{L}\p{N}]+/gu, '').length;
}

function tagged(text: string): string[] {
  const answers: string[] = [];
  let start: number | undefined;
  for (const { 0: tag, 1: closes, index } of text.matchAll(ANSWER_TAG)) {
    if (closes && start !== undefined) answers.push(text.slice(start, index).trim());
    start = closes ? undefined : index + tag.length;
  }
  return answers;
}

function boxed(text: string): string[] {
  const answers: string[] = [];
  for (let start = text.indexOf(BOX); start >= 0;) {
    const end = endOfBrackets(text, start + BOX.length - 1);
    if (end < 0 || isDenied(text, start)) return [];
    answers.push(text.slice(start + BOX.length, end - 1).trim() + unitAt(text, end));
    start = text.indexOf(BOX, end);
  }
  return answers;
}

/** A unit that was written just outside a box. */
function unitAt(text: string, index: number): string {
  const written = AFTER_BOX.exec(text.slice(index, index + LOOK_BACK))?.[1] ?? '';
  return isKnownUnit(unitWords(written)[0] ?? '') ? ` ${written}` : '';
}

// All that follows the words belongs to the answer, so that "The answer is yes. Take 20 mg." keeps its dose.
function stated(text: string): string[] {
  const marks = [...text.matchAll(STATEMENT)];
  const isQuoted = (index: number): boolean => /["'`]/.test(text[index - 1] ?? '') || isInProgram(text, index);
  if (marks.length > MAX_PARTS || marks.some(({ index }) => isDenied(text, index) || isQuoted(index))) return [];
  const answers = marks.map(({ 0: words, index }, position) => {
    const [answer = ''] = text.slice(index + words.length, marks[position + 1]?.index).split(EXPLANATION, 1);
    return answer.replaceAll('**', '').trim();
  });
  return answers.every((answer) => countWords(answer) <= MAX_STATED_WORDS) ? answers : [];
}

/** Whether the clause that leads up to `index` denies it, as in "I don't think the answer is 5". */
function isDenied(text: string, index: number): boolean {
  const clauses = text.slice(Math.max(0, index - LOOK_BACK), index).split(/[.!?:\n]|\b(?:so|therefore|thus|hence)\b/i);
  return NEGATION.test(clauses.at(-1)!);
}
