import type { DatabaseSync } from 'node:sqlite';
import type { Redis } from 'ioredis';
import { inTransaction } from './sqlite.ts';
import type { Tallies, Tally } from './stores.ts';

const TABLE = `CREATE TABLE IF NOT EXISTS tallies (
  day TEXT, field TEXT, amount INTEGER NOT NULL, PRIMARY KEY (day, field)
) WITHOUT ROWID`;
const UPSERT = 'INSERT INTO tallies VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount';
const SELECT = 'SELECT day, field, amount FROM tallies WHERE day IN (SELECT value FROM json_each(?))';

export function sqliteTallies(open: () => DatabaseSync): Tallies {
  const withTable = (): DatabaseSync => {
    open().exec(TABLE);
    return open();
  };
  return {
    add(_id, day, amounts) {
      const database = withTable();
      const upsert = database.prepare(UPSERT);
      inTransaction(database, () => amounts.forEach((amount, field) => upsert.run(day, field, amount)));
    },
    read: (days) => withTable().prepare(SELECT).all(JSON.stringify(days)) as unknown as Tally[],
  };
}

// KEYS: the batch's mark, and the day's hash. ARGV: fields and amounts in turn.
const ADD_ONCE = `
if not redis.call('SET', KEYS[1], 1, 'NX', 'EX', 600) then return end
for i = 1, #ARGV, 2 do redis.call('HINCRBY', KEYS[2], ARGV[i], ARGV[i + 1]) end`;

export function redisTallies(redis: Redis): Tallies {
  const readDay = async (day: string): Promise<Tally[]> =>
    Object.entries(await redis.hgetall(`books:${day}`)).map(([field, amount]) => ({ day, field, amount: +amount }));
  return {
    add: async (id, day, amounts) =>
      void (await redis.eval(ADD_ONCE, 2, `booked:${id}`, `books:${day}`, ...[...amounts].flat())),
    read: async (days) => (await Promise.all(days.map(readDay))).flat(),
  };
}
