import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from '@daa/io';
import { bm25Retriever, type Passage, type Retriever } from '../shared/search-index.ts';
import type { FinanceQuestion } from './data.ts';

// The sizes that the authors' vector stores use.
export const CHUNK_CHARACTERS = 1024;
export const CHUNKS_RETRIEVED = 4;

const CHUNK = new RegExp(String.raw`[^]{1,${CHUNK_CHARACTERS}}(?=\s|$)|[^]{${CHUNK_CHARACTERS}}`, 'g');

/** `filing` searches the question's own PDF, `filings` all of them, and `evidence` all questions' evidence pages. */
export type Store = 'filing' | 'filings' | 'evidence';

function chunksOf(filing: string, pages: readonly string[]): Passage[] {
  return pages
    .flatMap((page) => page.match(CHUNK) ?? [])
    .map((chunk) => ({ docid: filing, text: `${filing}\n${chunk}` }));
}

async function* chunksOfFilings(folder: string, filings: Iterable<string>): AsyncGenerator<Passage> {
  const { extractText } = await import('unpdf');
  for (const filing of filings) {
    const path = join(folder, 'pdfs', `${filing}.pdf`);
    try {
      yield* chunksOf(filing, (await extractText(new Uint8Array(await readFile(path)))).text);
    } catch (cause) {
      throw fileError(path, cause);
    }
  }
}

/** Finds the passages for a question. Each index is built when it is first needed. */
export function createPassageFinder(
  folder: string,
  questions: readonly FinanceQuestion[],
  store: Store,
): (question: FinanceQuestion) => Promise<string[]> {
  const indexes = new Map<string, Promise<Retriever>>();

  function passagesFor({ filing }: FinanceQuestion): Iterable<Passage> | AsyncIterable<Passage> {
    if (store === 'filing') return chunksOfFilings(folder, [filing]);
    const byFiling = Map.groupBy(questions, (question) => question.filing);
    if (store === 'filings') return chunksOfFilings(folder, byFiling.keys());
    return [...byFiling].flatMap(([name, group]) =>
      chunksOf(name, [...new Set(group.flatMap((item) => item.evidencePages))]),
    );
  }

  return async (question) => {
    const key = store === 'filing' ? question.filing : '';
    if (!indexes.has(key)) indexes.set(key, bm25Retriever(passagesFor(question)));
    const hits = await (await indexes.get(key)!).search(question.question, CHUNKS_RETRIEVED);
    return hits.map((hit) => hit.text);
  };
}
