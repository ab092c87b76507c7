import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { DatabaseSync } from 'node:sqlite';
import { openDatabase } from '@daa/io';
import type { AutopilotStore } from '@daa/spec';

const FILE_VERSION = 1;
const SWAP = `
  if redis.sha1hex(redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
  redis.call('SET', KEYS[1], ARGV[2])
  return 1`;

/** A store in an SQLite file that only its owner can read. It is made on the first write, and processes may share it. */
export function fileStore(path: string): AutopilotStore & { close(): void } {
  let opened: DatabaseSync | undefined;
  function database(): DatabaseSync {
    if (opened) return opened;
    const made = openDatabase(path, FILE_VERSION);
    // The text of a review that is done must not linger in the file's free pages.
    made.exec(
      'PRAGMA secure_delete = ON; CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL)',
    );
    return (opened = made);
  }
  const read = (key: string): string | undefined =>
    opened || existsSync(path)
      ? (database().prepare('SELECT value FROM state WHERE key = ?').get(key)?.value as string | undefined)
      : undefined;
  const write = (key: string, expected: string | undefined, next: string): boolean =>
    database()
      .prepare('INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value WHERE value = ?')
      .run(key, next, expected ?? null).changes > 0;
  return {
    get: (key) => new Promise((resolve) => resolve(read(key))),
    swap: (key, expected, next) => new Promise((resolve) => resolve(write(key, expected, next))),
    close() {
      opened?.close();
      opened = undefined;
    },
  };
}

/** The commands that the store needs, as ioredis has them. */
interface RedisClient {
  get(key: string): Promise<string | null>;
  eval(script: string, keyCount: number, ...keysAndArguments: string[]): Promise<unknown>;
}

/** A store in Redis or Valkey, which replicas share. Give each arbitrator that is not a replica its own `prefix`. */
export function redisStore(redis: RedisClient, prefix = 'autopilot:'): AutopilotStore {
  return {
    get: async (key) => (await redis.get(prefix + key)) ?? undefined,
    swap: async (key, expected = '', next) =>
      (await redis.eval(SWAP, 1, prefix + key, hash('sha1', expected), next)) === 1,
  };
}
