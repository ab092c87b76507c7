import type { DatabaseSync } from 'node:sqlite';
import { ensurePrivateFile, fileError } from '@daa/io';
import { InputError } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../settings.ts';
import { SqliteLedger } from './sqlite-ledger.ts';
import type { Memory, Stores } from './stores.ts';
import { sqliteTallies } from './tallies.ts';

const LEDGER_VERSION = 1;
const BUSY_TIMEOUT_MS = 2000;
/** A small entry costs far more than its text, so this also caps how many there are. */
const LEAST_ENTRY_BYTES = 4096;

/** The stores of one machine. The ledger's file is made when it is first needed. */
export function localStores(ledgerPath: string, settings: Settings): Stores {
  let opened: DatabaseSync | undefined;
  const database = (): DatabaseSync => (opened ??= openDatabase(ledgerPath));
  return {
    ledger: new SqliteLedger(database),
    tallies: sqliteTallies(database),
    memory: boundedMemory(settings),
    isReachable: () => true,
    close: () => opened?.close(),
  };
}

function boundedMemory({ memoryBytes, memoryTtlMs }: Settings): Memory {
  // Bytes, not strings: their size is exact, and they are kept off the heap, which the collector grows by a multiple.
  const entries = new LRUCache<string, Uint8Array>({
    maxSize: memoryBytes,
    ttl: memoryTtlMs,
    sizeCalculation: (value, key) => Math.max(LEAST_ENTRY_BYTES, key.length + value.length),
  });
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  const read = (key: string): string | undefined => {
    const bytes = entries.get(key);
    return bytes && decoder.decode(bytes);
  };
  return {
    get: (keys) => Promise.resolve(keys.map(read)),
    set: (key, value) => Promise.resolve(void entries.set(key, encoder.encode(value))),
    isEmpty: () => entries.size === 0,
  };
}

function openDatabase(path: string): DatabaseSync {
  try {
    ensurePrivateFile(path);
    // Loaded late, as some releases of Node print a warning for it.
    const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (Number(database.prepare('PRAGMA user_version').get()!.user_version) > LEDGER_VERSION)
      throw new InputError(`${path}: was written by a later release of DAA`);
    // A commit reaches the operating system before a model is called, so it survives the death of the process.
    database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = ${LEDGER_VERSION}`);
    return database;
  } catch (cause) {
    throw fileError(path, cause);
  }
}
