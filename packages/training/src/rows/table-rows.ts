import { pipeline, Readable } from 'node:stream';
import { fileError, MAX_TEXT_LENGTH } from '@daa/io';
import { DaaError, errorMessage, InputError } from '@daa/spec';
import { parse as parseStream, type Info, type Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { keyOf } from './fields.ts';
import type { Row } from './row.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** How far down the header may be, below titles and notes. */
const MAX_HEADER_LINE = 20;
/** Excel shows this many digits of a number. The rest is rounding error. */
const SHOWN_DIGITS = 15;

/** The names by which a header is found. It has one of `required`, and more of both than any title has. */
export interface Columns {
  required: readonly string[];
  known: readonly string[];
}

interface Header {
  line: number;
  names: string[];
}

interface Line {
  line: number;
  cells: string[];
}

/** Reads a spreadsheet's export, whatever its separator. */
export async function* delimitedRows(
  start: string,
  text: AsyncIterable<string>,
  path: string,
  columns: Columns,
): AsyncGenerator<Row, void, undefined> {
  const candidates = start.split(/\r\n|\r|\n/, MAX_HEADER_LINE).flatMap((line, index) =>
    SEPARATORS.map((delimiter) => {
      const [cells = []] = parse(line, { delimiter, relax_quotes: true, skip_records_with_error: true });
      return { line: index + 1, cells, delimiter };
    }),
  );
  const [header] = rankHeaders(candidates, path, columns);
  const options: Options = {
    delimiter: header.delimiter,
    info: true,
    max_record_size: MAX_TEXT_LENGTH,
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
  };
  async function* lines(): AsyncGenerator<Line> {
    // The pipeline hands a fault of either stream to the loop.
    const records = pipeline(Readable.from(below(header.line, text)), parseStream(options), () => {});
    try {
      for await (const { record, info } of records as AsyncIterable<{ record: string[]; info: Info }>)
        yield { line: info.lines, cells: record };
    } catch (cause) {
      throw cause instanceof DaaError ? cause : new InputError(`${path}: ${errorMessage(cause)}`, { cause });
    }
  }
  const advice = `Put quotes around text that holds ${JSON.stringify(header.delimiter)}.`;
  yield* rowsOf(lines(), header, `${path}, line`, advice);
}

/** The text with plain line ends, and with its first lines left blank, which keeps the parser's line numbers true. */
async function* below(lastLine: number, text: AsyncIterable<string>): AsyncGenerator<string, void, undefined> {
  let [isFirst, endedInReturn] = [true, false];
  for await (const piece of text) {
    const plain = piece.slice(endedInReturn && piece.startsWith('\n') ? 1 : 0).replace(/\r\n?/g, '\n');
    yield isFirst ? plain.replace(new RegExp(`^([^\n]*(\n|$)){${lastLine}}`), '\n'.repeat(lastLine)) : plain;
    [isFirst, endedInReturn] = [false, piece.endsWith('\r')];
  }
}

/** Reads the sheet that holds the table. The others are notes, unless they have the same header. */
export async function* workbookRows(path: string, columns: Columns): AsyncGenerator<Row, void, undefined> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  const sheets = await readWorkbook(path).catch((cause: unknown) => Promise.reject(fileError(path, cause)));
  const candidates = sheets.flatMap(({ sheet, data }) => {
    const lines = data.map((cells, index) => ({ line: index + 1, cells: cells.map(cellText) }));
    return lines.slice(0, MAX_HEADER_LINE).map((line) => ({ ...line, sheet, lines }));
  });
  const headers = rankHeaders(candidates, path, columns);
  const firsts = [...Map.groupBy(headers, ({ sheet }) => sheet).values()].map(([header]) => header!);
  const tables = firsts.filter(({ known }) => known === headers[0].known);
  for (const header of tables) {
    const place = `${path}, sheet ${JSON.stringify(header.sheet)}, row`;
    for await (const row of rowsOf(header.lines.slice(header.line), header, place, 'Give their column a name.'))
      yield tables.length > 1 ? { ...row, defaultId: `${header.sheet}-${row.defaultId}` } : row;
  }
}

function cellText(cell: unknown): string {
  // A time of day is a date on the eve of Excel's calendar.
  if (cell instanceof Date) return cell.toISOString().replace(/^1899-12-3\dT|(T00:00:00)?\.000Z$/g, '');
  if (typeof cell === 'number') return String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(SHOWN_DIGITS)));
  return typeof cell === 'string'
    ? cell.replace(/(_x000D_|\r)\n/g, '\n')
    : typeof cell === 'boolean'
      ? String(cell)
      : '';
}

type Ranked<Candidate> = Candidate & Header & { known: number };

/** The lines that could be the header, the likeliest first. */
function rankHeaders<Candidate extends Line>(
  candidates: readonly Candidate[],
  path: string,
  columns: Columns,
): [Ranked<Candidate>, ...Ranked<Candidate>[]] {
  const required = new Set(columns.required.map(keyOf));
  const knownKeys = new Set([...required, ...columns.known.map(keyOf)]);
  const [best, ...others] = candidates
    .filter(({ cells }) => cells.some((cell) => required.has(keyOf(cell))))
    .map((candidate) => {
      const names = candidate.cells.map((cell) => cell.trim().replace(/^"|"$/g, '').trim());
      const found = new Set(names.map(keyOf).filter((key) => knownKeys.has(key)));
      // "Input" and "Output" may stand as the names of groups above "prompt" and "expected".
      const known = found.size + (found.size > 1 && found.has('prompt') ? 0.5 : 0);
      return { ...candidate, known, names: names.slice(0, names.findLastIndex(Boolean) + 1) };
    })
    .sort((first, second) => second.known - first.known || second.names.length - first.names.length);
  if (!best) {
    const names = columns.required.slice(0, 3).map((name) => JSON.stringify(name));
    throw new InputError(
      `${path}: no column is named ${names.join(' or ')} in the first ${MAX_HEADER_LINE} lines. Name yours with --prompt '{{Column}}'.`,
    );
  }
  const keys = best.names.map(keyOf);
  const repeated = best.names.find((_, index) => knownKeys.has(keys[index]!) && keys.indexOf(keys[index]!) < index);
  if (repeated) throw new InputError(`${path}, line ${best.line}: two columns are named "${repeated}"`);
  return [best, ...others];
}

async function* rowsOf(
  lines: AsyncIterable<Line> | Iterable<Line>,
  { names }: Header,
  placeOfLines: string,
  advice: string,
): AsyncGenerator<Row, void, undefined> {
  let count = 0;
  for await (const { line, cells: given } of lines) {
    const cells = given.map((cell) => cell.trim());
    const filled = cells.filter(Boolean);
    const repeatsHeader =
      names.length > 1 && names.every((name, index) => name.toLowerCase() === cells[index]?.toLowerCase());
    const isTotal = /^(grand )?total:?$/i.test(filled[0] ?? '') && !filled.slice(1).some((cell) => /\p{L}/u.test(cell));
    if (filled.length === 0 || filled.join() === '```' || repeatsHeader || isTotal) continue;
    const row = { place: `${placeOfLines} ${line}`, defaultId: `row-${++count}` };
    if (cells.slice(names.length).some(Boolean)) yield { ...row, fault: `has more cells than the header. ${advice}` };
    else
      yield {
        ...row,
        value: Object.fromEntries(names.map((name, index) => [name, cells[index] ?? '']).filter(([name]) => name)),
      };
  }
}
