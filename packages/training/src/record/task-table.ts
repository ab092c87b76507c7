import type { Line } from '@daa/io';
import { errorMessage, InputError } from '@daa/spec';
import { parse, type Info, type Options } from 'csv-parse/sync';

const COLUMN_NAMES = {
  prompt: ['prompt', 'question', 'input'],
  expected: ['expected', 'answer', 'label'],
  id: ['id'],
  system: ['system'],
  tags: ['tags', 'tag'],
};
const SEPARATORS = [',', ';', '\t', '|'];
/** How far down the header may be, below titles and notes. */
const MAX_HEADER_LINE = 20;

type Column = keyof typeof COLUMN_NAMES;

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

/** Reads a spreadsheet's export into rows of the task format. */
export function readTaskTable(text: string, path: string): Line<unknown>[] {
  const lines = text.split(/\r\n|\r|\n/);
  const header = findHeader(lines, path);
  const columns = locateColumns(header, path);
  const body = lines.slice(header.line).join('\n');
  const rows: Line<unknown>[] = [];
  for (const { record: cells, info } of parseBody(body, header, path)) {
    const line = info.lines;
    const repeatsHeader =
      header.names.length > 1 && header.names.every((name, index) => name === nameOf(cells[index] ?? ''));
    if (cells.every((cell) => cell.trim() === '') || repeatsHeader) continue;
    if (cells.slice(header.names.length).some((cell) => cell.trim() !== '')) {
      throw new InputError(
        `${path}, line ${line}: has more cells than the header. Put quotes around text that holds ${JSON.stringify(header.delimiter)}.`,
      );
    }
    const cell = (column: Column): string | undefined => cells[columns[column]]?.trim() || undefined;
    const [prompt, system] = [cell('prompt'), cell('system')];
    if (!prompt) throw new InputError(`${path}, line ${line}: prompt: is empty`);
    const messages = [...(system ? [{ role: 'system', content: system }] : []), { role: 'user', content: prompt }];
    const tags = cell('tags')
      ?.split(/[,;|]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
    // Numbered by row, so that a title or a blank line does not change the ids.
    const id = cell('id') ?? `row-${rows.length + 1}`;
    rows.push({ line, value: { id, messages, expected: cell('expected'), tags } });
  }
  return rows;
}

function nameOf(cell: string): string {
  return cell.trim().replace(/^"|"$/g, '').trim().toLowerCase();
}

/** The first line that names a prompt column, split by the separator that gives the most columns. */
function findHeader(lines: readonly string[], path: string): Header {
  for (const [index, text] of lines.slice(0, MAX_HEADER_LINE).entries()) {
    const [header] = SEPARATORS.map((delimiter) => ({
      line: index + 1,
      delimiter,
      names: splitHeader(text, delimiter),
    }))
      .filter(({ names }) => names.some((name) => COLUMN_NAMES.prompt.includes(name)))
      .sort((first, second) => second.names.length - first.names.length);
    if (header) return header;
  }
  throw new InputError(
    `${path}: no column is named "prompt" (or "question", or "input") in the first ${MAX_HEADER_LINE} lines`,
  );
}

function splitHeader(text: string, delimiter: string): string[] {
  const [cells = []] = parse(text, { delimiter, relax_quotes: true, skip_records_with_error: true });
  const names = cells.map(nameOf);
  return names.slice(0, names.findLastIndex(Boolean) + 1);
}

/** Each column's index, or -1. A column's own name wins over its other names. */
function locateColumns({ names, line }: Header, path: string): Record<Column, number> {
  const entries = Object.entries(COLUMN_NAMES).map(([column, aliases]) => {
    const present = aliases.filter((alias) => names.includes(alias));
    const [name = column] = present;
    if (names.indexOf(name) !== names.lastIndexOf(name))
      throw new InputError(`${path}, line ${line}: two columns are named "${name}"`);
    if (name !== column && present.length > 1)
      throw new InputError(
        `${path}, line ${line}: either "${present.join('" or "')}" could be the column "${column}"; rename one to "${column}"`,
      );
    return [column, names.indexOf(name)];
  });
  return Object.fromEntries(entries) as Record<Column, number>;
}

function parseBody(body: string, { delimiter, line }: Header, path: string): { record: string[]; info: Info }[] {
  const options: Options = { delimiter, info: true, relax_column_count: true, relax_quotes: true, trim: true };
  try {
    // Blank lines in place of the title and header keep the parser's line numbers true.
    return parse('\n'.repeat(line) + body, options) as unknown as { record: string[]; info: Info }[];
  } catch (cause) {
    throw new InputError(`${path}: ${errorMessage(cause)}`, { cause });
  }
}
