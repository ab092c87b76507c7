// An account is a counter, and its open holds are a sorted set of "ID:AMOUNT", scored by the end of their lease.
// Leases follow the server's clock, on which all replicas agree.
import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { HOLD_LEASE_MS, type Account, type Ledger } from './stores.ts';

/** Written once. A server that has lost it has lost the totals too. */
export const EPOCH_KEY = 'epoch';
export const DATA_LOST = 'Redis has lost its data. Restore it, or restart the gateway to count from zero';

// KEYS: the epoch, then each account's counter and holds. ARGV: the epoch, then the script's own arguments.
const PRELUDE = `
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return redis.error_reply('${DATA_LOST}') end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function total(i) return tonumber(redis.call('GET', KEYS[i]) or 0) end`;

// The hold, its amount, and a limit for each account.
const HOLD = `${PRELUDE}
for i = 2, #KEYS, 2 do
  if total(i) + tonumber(ARGV[3]) > tonumber(ARGV[3 + i / 2]) then return 0 end
end
for i = 2, #KEYS, 2 do
  redis.call('INCRBY', KEYS[i], ARGV[3])
  redis.call('ZADD', KEYS[i + 1], now + ${HOLD_LEASE_MS}, ARGV[2])
end
return 1`;

// The hold, and the correction.
const SETTLE = `${PRELUDE}
for i = 2, #KEYS, 2 do
  redis.call('INCRBY', KEYS[i], ARGV[3])
  redis.call('ZREM', KEYS[i + 1], ARGV[2])
end`;

// The holds.
const RENEW = `${PRELUDE}
for j = 2, #ARGV do redis.call('ZADD', KEYS[3], now + ${HOLD_LEASE_MS}, ARGV[j]) end`;

const BALANCES = `${PRELUDE}
local balances = {}
for i = 2, #KEYS, 2 do
  redis.call('ZREMRANGEBYSCORE', KEYS[i + 1], '-inf', now)
  local held = 0
  for _, hold in ipairs(redis.call('ZRANGE', KEYS[i + 1], 0, -1)) do held = held + string.match(hold, '%d+$') end
  balances[i / 2] = { total(i), held }
end
return balances`;

export function redisLedger(redis: Redis, epoch: string): Ledger {
  /** This process's open holds, each with its accounts' names. */
  const open = new Map<string, string[]>();
  const run = (script: string, names: string[], ...values: (string | number)[]): Promise<unknown> => {
    const keys = [EPOCH_KEY, ...names.flatMap((name) => [`account:${name}`, `holds:${name}`])];
    return redis.eval(script, keys.length, ...keys, epoch, ...values);
  };
  const namesOf = (accounts: readonly Account[]): string[] => accounts.map(({ name }) => name);
  return {
    async hold(accounts, amount) {
      const [hold, names] = [`${randomUUID()}:${amount}`, namesOf(accounts)];
      if ((await run(HOLD, names, hold, amount, ...accounts.map(({ limit }) => limit))) !== 1) return undefined;
      open.set(hold, names);
      return {
        async settle(spent) {
          open.delete(hold);
          await run(SETTLE, names, hold, spent - amount);
        },
      };
    },
    async balances(accounts) {
      const pairs = (await run(BALANCES, namesOf(accounts))) as [number, number][];
      return pairs.map(([total, held]) => ({ total, held }));
    },
    async renew() {
      const holds = [...open].flatMap(([hold, names]) => names.map((name) => ({ hold, name })));
      const byAccount = [...Map.groupBy(holds, ({ name }) => name)];
      await Promise.all(byAccount.map(([name, own]) => run(RENEW, [name], ...own.map(({ hold }) => hold))));
    },
  };
}
