import { rename, rm } from 'node:fs/promises';
import type { DatabaseSync } from 'node:sqlite';

export interface Passage {
  docid: string;
  text: string;
}

export interface Hit extends Passage {
  score?: number;
}

/** Finds documents for an agent. */
export interface Retriever {
  /** Reported with the results, which compare only under the same retriever. */
  readonly name: string;
  /** The best `count` documents, best first. */
  search(query: string, count: number): Hit[] | Promise<Hit[]>;
  get(docid: string): Passage | undefined | Promise<Passage | undefined>;
}

type Passages = Iterable<Passage> | AsyncIterable<Passage>;

const MAX_QUERY_WORDS = 128;

// Loaded on first use, since Node warns about the module.
function openDatabase(path: string): DatabaseSync {
  return new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);
}

async function fill(database: DatabaseSync, passages: Passages): Promise<void> {
  database.exec('BEGIN; CREATE TABLE passages (id INTEGER PRIMARY KEY, docid TEXT, text TEXT)');
  const insert = database.prepare('INSERT INTO passages (docid, text) VALUES (?, ?)');
  for await (const { docid, text } of passages) insert.run(docid, text);
  database.exec(`
    CREATE INDEX by_docid ON passages (docid);
    CREATE VIRTUAL TABLE words USING fts5 (text, content = passages, content_rowid = id, tokenize = 'porter unicode61');
    INSERT INTO words (words) VALUES ('rebuild');
    COMMIT`);
}

function retrieverOver(database: DatabaseSync): Retriever {
  const search = database.prepare(`
    SELECT docid, text, score FROM passages
    JOIN (SELECT rowid AS id, -rank AS score FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?) USING (id)
    ORDER BY score DESC`);
  const get = database.prepare('SELECT docid, text FROM passages WHERE docid = ?');
  return {
    name: 'bm25',
    search(query, count) {
      // Each word is quoted, so that none is read as an operator.
      const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].slice(0, MAX_QUERY_WORDS);
      if (words.length === 0) return [];
      return search.all(words.map((word) => `"${word}"`).join(' OR '), count) as unknown as Hit[];
    },
    get: (docid) => get.get(docid) as Passage | undefined,
  };
}

/** BM25 with English stemming, by SQLite's full-text search. The index is temporary, and spills to disk. */
export async function bm25Retriever(passages: Passages): Promise<Retriever> {
  const database = openDatabase('');
  await fill(database, passages);
  return retrieverOver(database);
}

/** Builds an index as a file, which appears whole or not at all. */
export async function writeIndex(path: string, passages: Passages): Promise<void> {
  const unfinished = `${path}.${process.pid}.tmp`;
  const database = openDatabase(unfinished);
  try {
    await fill(database, passages).finally(() => database.close());
    await rename(unfinished, path);
  } finally {
    await rm(unfinished, { force: true });
  }
}

export function openIndex(path: string): Retriever {
  return retrieverOver(openDatabase(path));
}
