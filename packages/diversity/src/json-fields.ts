import { endOfBrackets, isObject, parseJson } from './json.ts';

export type Field = [name: string, value: unknown];

export interface FoundObject {
  fields: Field[];
  /** The text on either side, without the object's fence. */
  before: string;
  after: string;
}

const OBJECT_START = /(?<=^|[\n:.] {0,80}|```(?:json)? ?)\{\s{0,80}["'][^"'\n]{1,40}["'] ?:/g;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', '\\': '\\' };
// Mending is for a short answer with its working. A reply with more objects than this is data.
const MAX_MENDED_OBJECTS = 1000;

/** Finds a reply's JSON object, even among prose or with the faults that models commonly make. */
export function findObject(text: string): FoundObject | undefined {
  // Working that comes before a JSON block may quote objects of its own.
  OBJECT_START.lastIndex = Math.max(0, text.indexOf('```json'));
  const start = text.includes('{') ? OBJECT_START.exec(text)?.index : undefined;
  if (start === undefined) return undefined;
  const before = text
    .slice(0, start)
    .replace(/```\w{0,20}\s{0,80}$/, '')
    .trim();
  // In a list of objects, no one object stands for the reply.
  if (before.endsWith('[')) return undefined;
  const rest = text.slice(start);
  const outside = (end: number): Omit<FoundObject, 'fields'> => ({
    before,
    after: rest.slice(end).trim().replace(/^```/, '').trim(),
  });

  const end = endOfObject(rest);
  // Raw line breaks inside strings are the commonest fault.
  const mended = rest.slice(0, Math.max(0, end)).replace(STRING, (string) => string.replace(/[\n\t]/g, escapeControl));
  const parsed = parseJson(mended);
  if (isObject(parsed)) return { fields: Object.entries(parsed), ...outside(end) };
  if (rest.split('{', MAX_MENDED_OBJECTS).length === MAX_MENDED_OBJECTS) return undefined;
  const close = /\}\s{0,80}\n```|\n\}/.exec(rest);
  const looseEnd = close ? close.index + close[0].indexOf('}') + 1 : rest.length;
  return { fields: looseFields(rest.slice(0, looseEnd)), ...outside(looseEnd) };
}

function escapeControl(character: string): string {
  return character === '\n' ? '\\n' : '\\t';
}

function endOfObject(text: string): number {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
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
  const written = (isLast ? span.replace(/\}$|\n```$/, '') : span).trim().replace(/,$/, '');
  const parsed = parseJson(written);
  if (parsed !== undefined) return parsed;
  const isString = written.length > 1 && /^["']/.test(written) && written.at(-1) === written[0];
  return isString ? written.slice(1, -1).replace(/\\(.)/g, (escape, code: string) => ESCAPES[code] ?? escape) : written;
}
