import { canonicalJson, endOfBrackets, isObject, parseJson } from './json.ts';
import { countWords } from './words.ts';

export interface AnswerFields {
  answer: string;
  /** The other fields that say something, in canonical form. Empty when there are none. */
  rest: string;
}

type Field = [name: string, value: unknown];

const ANSWER_NAMES = ['finalanswer', 'answer', 'result'];
const WORKING =
  /^(?:reason(?:ing)?|explanation|rationale|justification|thoughts?|thinking|chainofthought|analysis|scratchpad|working|work|calculations?|steps|reasoningsteps|confidence)$/;
const MAY_BE_A_CODE = 'reason';
const MAX_CODE_WORDS = 3;
const OBJECT_START = /\{\s{0,80}["'][\w -]{1,40}["'] ?:/;
const FIELD_NAME = /(?<=[{,\n]|" )[ \t]{0,80}(["'])([\w -]{1,40})\1 ?:\s{0,80}/g;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', '\\': '\\' };

/** Finds a JSON object with an answer field, even among prose or with the faults that models commonly make. */
export function findAnswerFields(text: string): AnswerFields | undefined {
  const start = text.search(OBJECT_START);
  // In a list of objects, no one answer stands for the reply.
  if (start < 0 || text.slice(0, start).trimEnd().endsWith('[')) return undefined;
  const parsed = parseJson(text.slice(start, text.lastIndexOf('}') + 1));
  const fields = isObject(parsed) ? Object.entries(parsed) : looseFields(text.slice(start));
  const answerName = ANSWER_NAMES.find((wanted) => fields.some(([name]) => plainName(name) === wanted));
  if (!answerName) return undefined;

  const answers = fields.filter(([name]) => plainName(name) === answerName).map(([, value]) => valueText(value));
  const others = fields.filter((field) => plainName(field[0]) !== answerName && !isWorking(field));
  const rest = others.map((field) => canonicalJson(field));
  if (answers.includes(undefined) || rest.includes(undefined)) return undefined;
  return { answer: [...new Set(answers)].join('\n'), rest: rest.sort().join('') };
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[ _-]/g, '');
}

function valueText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : canonicalJson(value);
}

function isWorking([name, value]: Field): boolean {
  if (plainName(name) === MAY_BE_A_CODE) return typeof value === 'string' && countWords(value) > MAX_CODE_WORDS;
  return WORKING.test(plainName(name));
}

/** Splits broken JSON at its field names, which copes with raw line breaks, stray quotes and missing commas. */
function looseFields(text: string): Field[] {
  const fields: Field[] = [];
  const names = new RegExp(FIELD_NAME);
  for (let match = names.exec(text); match;) {
    const start = names.lastIndex;
    const isNested = text[start] === '{' || text[start] === '[';
    const nestedEnd = isNested ? endOfBrackets(text, start) : start;
    names.lastIndex = nestedEnd < 0 ? text.length : nestedEnd;
    const next = names.exec(text);
    fields.push([match[2]!, looseValue(text.slice(start, next?.index), !next)]);
    match = next;
  }
  return fields;
}

function looseValue(span: string, isLast: boolean): unknown {
  const close = isLast ? span.lastIndexOf('}') : -1;
  const written = (close < 0 ? span : span.slice(0, close)).trim().replace(/,$/, '');
  const parsed = parseJson(written);
  if (parsed !== undefined) return parsed;
  const isString = written.length > 1 && /^["']/.test(written) && written.at(-1) === written[0];
  return isString ? written.slice(1, -1).replace(/\\(.)/g, (escape, code: string) => ESCAPES[code] ?? escape) : written;
}
