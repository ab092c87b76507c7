import { readText } from '@daa/io';
import { errorMessage, InputError } from '@daa/spec';
import { isObject, listOf } from './fields.ts';
import { jsonRows } from './json-rows.ts';
import type { Row } from './row.ts';
import { delimitedRows, workbookRows, type Columns } from './table-rows.ts';
import { peek, readPieces } from './text.ts';

const START_LENGTH = 2 ** 16;

/** Streams the records of a table, a workbook, or a file of JSON or YAML. */
export async function* readRows(path: string, columns: Columns): AsyncGenerator<Row, void, undefined> {
  const extension = /\.(\w+)(\.gz)?$/.exec(path.toLowerCase())?.[1] ?? '';
  if (/^(xls|xlsb|ods|numbers|parquet|zip|zst)$/.test(extension))
    throw new InputError(`${path}: .${extension} files are not read. Save it as .xlsx, CSV or JSON Lines.`);
  if (/^xls[xm]$/.test(extension)) return yield* workbookRows(path, columns);
  if (/^ya?ml$/.test(extension)) return yield* yamlRows(path);
  const { start, all } = await peek(readPieces(path), START_LENGTH);
  const isJson = /json/.test(extension) || (!/^[ct]sv$/.test(extension) && /^\s*([[{]|$)/.test(start));
  yield* isJson ? jsonRows(start, all, path) : delimitedRows(start, all, path, columns);
}

/** A list of rows, or promptfoo's configuration, whose tests share its prompts and its default test. */
async function* yamlRows(path: string): AsyncGenerator<Row, void, undefined> {
  const [{ parse }, text] = await Promise.all([import('yaml'), readText(path)]);
  let file: unknown;
  try {
    file = parse(text, { prettyErrors: true });
  } catch (cause) {
    throw new InputError(`${path}: not valid YAML (${errorMessage(cause).split(':\n')[0]})`, { cause });
  }
  const { tests = file, prompts, defaultTest } = isObject(file) ? file : {};
  if (!Array.isArray(tests) || !tests.every(isObject))
    throw new InputError(`${path}: expected a list of tests. Where they are in another file, name that one.`);
  const shared = isObject(defaultTest) ? defaultTest : {};
  const written = listOf(prompts).filter((prompt) => typeof prompt === 'string' && !prompt.startsWith('file://'));
  let count = 0;
  for (const prompt of written.length > 0 ? written : [undefined]) {
    for (const [index, test] of tests.entries()) {
      const inherited = 'vars' in test && {
        vars: { ...(shared.vars as object), ...(test.vars as object) },
        assert: [...listOf(shared.assert), ...listOf(test.assert)],
      };
      const value = { ...(prompt !== undefined && { prompt }), ...test, ...inherited };
      yield { value, place: `${path}, item ${index + 1}`, defaultId: `line-${++count}` };
    }
  }
}
