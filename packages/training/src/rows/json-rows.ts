import { MAX_TEXT_LENGTH, parseJson } from '@daa/io';
import { errorMessage, InputError } from '@daa/spec';
import { splitLines } from '@daa/io';
import { readRows as readRecordingRows } from '@daa/spec/files';
import { JSONParser } from '@streamparser/json';
import { isObject } from './fields.ts';
import type { Row } from './row.ts';

/** Where an API's page or a tool's export holds its rows. */
const WRAPPERS = [
  'data',
  'results',
  'requests',
  'runs',
  'spans',
  'logs',
  'examples',
  'tasks',
  'tests',
  'questions',
  'items',
  'rows',
];
/** An object with one of these is a row itself, whatever lists it holds. */
const ROW_FIELDS = ['prompt', 'question', 'messages', 'input', 'inputs', 'type', 'vars'];

/** Reads JSON Lines, a JSON array, or values that span several lines. */
export async function* jsonRows(
  start: string,
  text: AsyncIterable<string>,
  path: string,
): AsyncGenerator<Row, void, undefined> {
  if (/^\s*(\[|\{[^\r\n]*?(?<=[{[,])[ \t]*[\r\n])/.test(start)) return yield* streamedRows(start, text, path);
  for await (const { value: json, line } of splitLines(text, path)) {
    const place = `${path}, line ${line}`;
    let value: unknown;
    try {
      value = parseJson(json, place);
    } catch (error) {
      yield { place, defaultId: '', fault: errorMessage(error).slice(place.length + 2) };
      continue;
    }
    if (isObject(value) && 'newMessages' in value) return yield* sharingRows(path, line);
    yield* unwrapped({ value, place, defaultId: `line-${line}` });
  }
}

/** The rest of a large recording, whose lines refer to the text of earlier ones. */
async function* sharingRows(path: string, firstLine: number): AsyncGenerator<Row, void, undefined> {
  for await (const { value, line } of readRecordingRows(path))
    if (line >= firstLine) yield { value, place: `${path}, line ${line}`, defaultId: `line-${line}` };
}

async function* streamedRows(
  start: string,
  text: AsyncIterable<string>,
  path: string,
): AsyncGenerator<Row, void, undefined> {
  const parser = new JSONParser({ paths: [/^\s*\[/.test(start) ? '$.*' : '$'], keepStack: false, separator: '' });
  const values: unknown[] = [];
  parser.onValue = ({ value }) => void values.push(value);
  let [count, pending] = [0, 0];
  const parse = (step: () => void): void => {
    try {
      step();
    } catch (cause) {
      const reason = errorMessage(cause).replace(/ \(".*"\)/s, '');
      throw new InputError(`${path}, item ${count + values.length + 1}: not valid JSON (${reason})`, { cause });
    }
  };
  for await (const piece of text) {
    parse(() => parser.write(piece));
    pending = values.length > 0 ? 0 : pending + piece.length;
    if (pending > MAX_TEXT_LENGTH)
      throw new InputError(`${path}, item ${count + 1}: longer than the limit of ${MAX_TEXT_LENGTH / 2 ** 20} MB`);
    for (const value of values.splice(0))
      yield* unwrapped({ value, place: `${path}, item ${++count}`, defaultId: `line-${count}` });
  }
  parse(() => parser.end());
}

/** The rows inside a wrapper, or the row itself. */
function* unwrapped(row: Row): Generator<Row, void, undefined> {
  const items = itemsOf(row.value);
  if (!items) return yield row;
  for (const [index, value] of items.entries())
    yield { value, place: `${row.place}, row ${index + 1}`, defaultId: `${row.defaultId}.${index + 1}` };
}

function itemsOf(value: unknown): unknown[] | undefined {
  if (!isObject(value) || ROW_FIELDS.some((name) => name in value)) return undefined;
  // promptfoo's results are two levels down.
  const holder = isObject(value.results) ? value.results : value;
  const items = WRAPPERS.map((name) => holder[name]).find((list) => Array.isArray(list) && list.every(isObject));
  return Array.isArray(items) ? items : undefined;
}
