import { dirname, join } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { fileStore } from '@daa/core';
import { openDatabase } from '@daa/io';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../settings.ts';
import { SqliteLedger } from './sqlite-ledger.ts';
import type { Memory, Stores } from './stores.ts';
import { sqliteTallies } from './tallies.ts';

const LEDGER_VERSION = 1;
const AUTOPILOT_FILE = 'autopilot.db';
/** A small entry costs far more than its text, so this also caps how many there are. */
const LEAST_ENTRY_BYTES = 4096;

/** The stores of one machine. The ledger's file is made when it is first needed. */
export function localStores(ledgerPath: string, settings: Settings): Stores {
  let opened: DatabaseSync | undefined;
  const database = (): DatabaseSync => (opened ??= openDatabase(ledgerPath, LEDGER_VERSION));
  const autopilot = fileStore(join(dirname(ledgerPath), AUTOPILOT_FILE));
  return {
    ledger: new SqliteLedger(database),
    tallies: sqliteTallies(database),
    memory: boundedMemory(settings),
    autopilot,
    isReachable: () => true,
    close() {
      opened?.close();
      autopilot.close();
    },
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
