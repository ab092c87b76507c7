import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { InputError } from '@daa/spec';
import { fileError } from '@daa/spec/files';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../settings.ts';
import type { Account, Ledger, Memory, Stores } from './stores.ts';

const LEDGER_VERSION = 1;
const BUSY_TIMEOUT_MS = 2000;
/** A small entry costs far more than its text, so this also caps how many there are. */
const LEAST_ENTRY_BYTES = 4096;

/** The stores of a process that runs alone. The ledger's file is made when it is first needed. */
export function localStores(ledgerPath: string, settings: Settings): Stores {
  let opened: FileLedger | undefined;
  const file = (): FileLedger => (opened ??= openLedger(ledgerPath));
  return {
    ledger: {
      hold: (accounts, amount) => file().hold(accounts, amount),
      adjust: (accounts, amount) => file().adjust(accounts, amount),
      totals: (accounts) => file().totals(accounts),
    },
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

interface FileLedger extends Ledger {
  close(): void;
}

function openLedger(path: string): FileLedger {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // Loaded late, as some releases of Node print a warning for it.
    const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (Number(database.prepare('PRAGMA user_version').get()!.user_version) > LEDGER_VERSION)
      throw new InputError(`${path}: was written by a later release of DAA`);
    // A commit reaches the operating system before a model is called, so it survives the death of the process.
    database.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA user_version = ${LEDGER_VERSION};
      CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, total INTEGER NOT NULL) WITHOUT ROWID`);
    return sqliteLedger(database);
  } catch (cause) {
    throw fileError(path, cause);
  }
}

function sqliteLedger(database: DatabaseSync): FileLedger {
  const select = database.prepare('SELECT total FROM accounts WHERE name = ?');
  const upsert = database.prepare(
    'INSERT INTO accounts VALUES (?, ?) ON CONFLICT DO UPDATE SET total = total + excluded.total',
  );
  const totalOf = ({ name }: Account): number => Number(select.get(name)?.total ?? 0);
  const add = (accounts: readonly Account[], amount: number): void => {
    for (const { name } of accounts) upsert.run(name, amount);
  };

  const [begin, commit] = [database.prepare('BEGIN IMMEDIATE'), database.prepare('COMMIT')];

  function atomically<Result>(work: () => Result): Result {
    begin.run();
    try {
      const result = work();
      commit.run();
      return result;
    } catch (error) {
      database.exec('ROLLBACK');
      throw error;
    }
  }

  return {
    hold: (accounts, amount) =>
      atomically(() => {
        const fits = accounts.every((account) => totalOf(account) + amount <= account.limit);
        if (fits) add(accounts, amount);
        return fits;
      }),
    adjust: (accounts, amount) => atomically(() => add(accounts, amount)),
    totals: (accounts) => accounts.map(totalOf),
    close: () => database.close(),
  };
}
