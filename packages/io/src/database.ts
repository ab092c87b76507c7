import type { DatabaseSync } from 'node:sqlite';
import { InputError } from './errors.ts';
import { fileError } from './read.ts';
import { ensurePrivateFile } from './write.ts';

const BUSY_TIMEOUT_MS = 2000;

/** Opens an SQLite file that only its owner can read, and refuses one of a later version. */
export function openDatabase(path: string, version: number): DatabaseSync {
  try {
    ensurePrivateFile(path);
    // Loaded late, as some releases of Node print a warning for it.
    const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (Number(database.prepare('PRAGMA user_version').get()!.user_version) > version)
      throw new InputError(`${path}: was written by a later release of DAA`);
    // A commit reaches the operating system before it returns, so it survives the death of the process.
    database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = ${version}`);
    return database;
  } catch (cause) {
    throw fileError(path, cause);
  }
}
