import { isInProgram } from './code-blocks.ts';
import { canonicalJson, endOfBrackets, isObject, parseJson } from './json.ts';
import { countWords } from './words.ts';

export interface AnswerFields {
  answer: string;
  /** The other fields that say something, in canonical form. Empty when there are none. */
  rest: string;
}

type Field = [name: string, value: unknown];

const COMMON_IN_EXAMPLES = 'result';
const ANSWER_NAMES = ['finalanswer', 'answer', COMMON_IN_EXAMPLES];
const LOOK_BACK = 80;
const WORKING =
  /^(?:reason(?:ing)?|explanation|rationale|justification|thoughts?|thinking|chainofthought|analysis|scratchpad|working|work|calculations?|steps|reasoningsteps|confidence)$/;
const MAY_BE_A_CODE = 'reason';
const MAX_CODE_WORDS = 3;
// A reply with more objects than this is data, and is compared whole.
const MAX_OBJECTS = 1000;
const OBJECT_START = /\{\s{0,80}["'][\w -]{1,40}["'] ?:/;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', '\\': '\\' };

/** Finds a JSON object with an answer field, even among prose or with the faults that models commonly make. */
export function findAnswerFields(text: string): AnswerFields | undefined {
  if (text.split('{', MAX_OBJECTS).length === MAX_OBJECTS) return undefined;
  // Working that comes before a JSON block may quote objects of its own.
  const starts = new RegExp(OBJECT_START, 'g');
  starts.lastIndex = Math.max(0, text.indexOf('```json'));
  const start = starts.exec(text)?.index ?? -1;
  if (start < 0 || isInProgram(text, start)) return undefined;
  const before = text.slice(0, start);
  // In a list of objects, or in a line of code, no one answer stands for the reply.
  if (before.trimEnd().endsWith('[') || !/(?:^|[\n:.]|```(?:json)?)$/.test(before.slice(-LOOK_BACK).replace(/ +$/, '')))
    return undefined;
  const fields = wellFormedFields(text.slice(start)) ?? looseFields(text.slice(start));
  const answerName = ANSWER_NAMES.find((wanted) => fields.some(([name]) => plainName(name) === wanted));
  const isInProse = !/^(?:```\w*)?$/.test(before.trim());
  if (!answerName || (answerName === COMMON_IN_EXAMPLES && isInProse)) return undefined;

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

/** The fields of the object that starts the text, and of any later one that also gives an answer. */
function wellFormedFields(text: string): Field[] | undefined {
  const objects: Field[][] = [];
  const starts = new RegExp(OBJECT_START, 'g');
  for (let match = starts.exec(text); match; match = starts.exec(text)) {
    const end = endOfObject(text, match.index);
    // Raw line breaks inside strings are the commonest fault.
    const mended =
      end < 0 ? '' : text.slice(match.index, end).replace(STRING, (string) => string.replace(/[\n\t]/g, escapeControl));
    const parsed = parseJson(mended);
    if (!isObject(parsed) && (objects.length === 0 || end < 0)) break;
    const fields = isObject(parsed) ? Object.entries(parsed) : [];
    if (objects.length === 0 || fields.some(([name]) => ANSWER_NAMES.includes(plainName(name)))) objects.push(fields);
    starts.lastIndex = end;
  }
  return objects.length > 0 ? objects.flat() : undefined;
}

function escapeControl(character: string): string {
  return character === '\n' ? '\\n' : '\\t';
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (inString && character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) return index + 1;
  }
  return -1;
}

/** Splits broken JSON at its field names, which copes with stray quotes, missing commas and a missing end. */
function looseFields(text: string): Field[] {
  const fields: Field[] = [];
  // Names in the other style of quotes belong to code inside a value.
  const quote = /["']/.exec(text)![0];
  const names = new RegExp(String.raw`(?<=[{,\n]|" )[ \t]{0,80}${quote}([\w -]{1,40})${quote} ?:\s{0,80}`, 'g');
  for (let match = names.exec(text); match;) {
    const start = names.lastIndex;
    const isNested = text[start] === '{' || text[start] === '[';
    const nestedEnd = isNested ? endOfBrackets(text, start) : start;
    names.lastIndex = nestedEnd < 0 ? text.length : nestedEnd;
    const next = names.exec(text);
    fields.push([match[1]!, looseValue(text.slice(start, next?.index), !next)]);
    match = next;
  }
  return fields;
}

function looseValue(span: string, isLast: boolean): unknown {
  const body = isLast ? span.split('\n```', 1)[0]! : span;
  const close = isLast ? body.lastIndexOf('}') : -1;
  const written = (close < 0 ? body : body.slice(0, close)).trim().replace(/,$/, '');
  const parsed = parseJson(written);
  if (parsed !== undefined) return parsed;
  const isString = written.length > 1 && /^["']/.test(written) && written.at(-1) === written[0];
  return isString ? written.slice(1, -1).replace(/\\(.)/g, (escape, code: string) => ESCAPES[code] ?? escape) : written;
}
