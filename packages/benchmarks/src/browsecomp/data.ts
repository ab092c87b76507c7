import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { fileError, readJsonLines, readLines, validate } from '@daa/io';
import { InputError } from '@daa/spec';
import { z } from 'zod';
import { listFiles } from '../shared/files.ts';
import { openIndex, writeIndex, type Retriever } from '../shared/search-index.ts';
import { decrypt } from './decrypt.ts';

interface Query {
  id: string;
  question: string;
  answer: string;
}

const INDEX_VERSION = 1;
const HUB_DATA_SETS = { queries: 'Tevatron/browsecomp-plus', corpus: 'Tevatron/browsecomp-plus-corpus' };

const id = z.union([z.string(), z.number(), z.bigint()]).transform(String);
const querySchema = z.object({ query_id: id, query: z.string(), answer: z.string() });
const documentSchema = z.object({ docid: id, text: z.string() });

async function filesOf(folder: string, part: keyof typeof HUB_DATA_SETS): Promise<string[]> {
  const root = join(folder, part);
  const paths = existsSync(root) ? await listFiles(root, /\.(parquet|jsonl(\.gz)?)$/) : [];
  if (paths.length > 0) return paths;
  throw new InputError(
    `${root}: holds no Parquet or JSON Lines files; download ${HUB_DATA_SETS[part]} from Hugging Face into it`,
  );
}

// One row group at a time, and only the columns needed: the files are gigabytes long.
async function* parquetRows(path: string, columns: string[]): AsyncGenerator<unknown> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import('hyparquet');
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      yield* await parquetReadObjects({ file, metadata, columns, rowStart, rowEnd });
      rowStart = rowEnd;
    }
  } catch (cause) {
    throw fileError(path, cause);
  }
}

async function* rowsOf<Schema extends z.ZodObject>(
  paths: readonly string[],
  schema: Schema,
): AsyncGenerator<z.output<Schema>> {
  for (const path of paths) {
    if (!path.endsWith('.parquet')) for await (const { value } of readJsonLines(path, schema)) yield value;
    else for await (const row of parquetRows(path, Object.keys(schema.shape))) yield validate(schema, row, path);
  }
}

/** Decrypts in memory. Without a canary, the files are plain text. */
export async function readQueries(folder: string, findCanary?: () => Promise<string>): Promise<Query[]> {
  const paths = await filesOf(folder, 'queries');
  const canary = await findCanary?.();
  const queries: Query[] = [];
  for await (const { query_id, query, answer } of rowsOf(paths, querySchema)) {
    const plain = (text: string): string =>
      canary === undefined ? text : decrypt(text, canary, `${folder}: query ${query_id}`);
    queries.push({ id: query_id, question: plain(query), answer: plain(answer) });
  }
  return queries;
}

/** The ids of the documents that hold each query's evidence. */
export async function readEvidenceIds(folder: string): Promise<Map<string, Set<string>>> {
  const path = join(folder, 'topics-qrels', 'qrel_evidence.txt');
  const evidence = new Map<string, Set<string>>();
  for await (const { value, line } of readLines(path)) {
    const [query, , docid, relevance] = value.trim().split(/\s+/);
    if (relevance === undefined) throw new InputError(`${path}, line ${line}: expected "query Q0 document relevance"`);
    evidence.set(query!, (evidence.get(query!) ?? new Set<string>()).add(docid!));
  }
  return evidence;
}

/** The index is kept in the data folder, under a name that changes when the corpus does. */
export async function indexCorpus(folder: string): Promise<Retriever> {
  const paths = await filesOf(folder, 'corpus');
  const fingerprint = createHash('sha256');
  for (const path of paths) {
    const { size, mtimeMs } = await stat(path);
    fingerprint.update(`${relative(folder, path)} ${size} ${mtimeMs}\n`);
  }
  const path = join(folder, `bm25-v${INDEX_VERSION}-${fingerprint.digest('hex').slice(0, 12)}.sqlite`);
  try {
    if (!existsSync(path)) await writeIndex(path, rowsOf(paths, documentSchema));
    return openIndex(path);
  } catch (cause) {
    throw fileError(path, cause);
  }
}
