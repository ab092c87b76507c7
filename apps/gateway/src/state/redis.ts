import { randomUUID } from 'node:crypto';
import { DaaError, errorMessage, InputError, type WarmthStore } from '@daa/spec';
import { Redis } from 'ioredis';
import { Fault } from '../http/fault.ts';
import type { Log, Settings } from '../settings.ts';
import type { Account, Ledger, Memory, Stores } from './stores.ts';

const COMMAND_TIMEOUT_MS = 5000;
const PREFIX = 'daa:v1:';
/** Written once. A server that has lost it has lost the totals too. */
const EPOCH_KEY = 'epoch';
const DATA_LOST = 'Redis has lost its data. Restore it, or restart the gateway to count from zero';

// KEYS: the epoch, then the accounts. ARGV: the epoch, the amount, then a limit for each account if it is a hold.
const ADD_SCRIPT = `
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
  return redis.error_reply('${DATA_LOST}')
end
for i = 3, #ARGV do
  if tonumber(redis.call('GET', KEYS[i - 1]) or 0) + tonumber(ARGV[2]) > tonumber(ARGV[i]) then return 0 end
end
for i = 2, #KEYS do redis.call('INCRBY', KEYS[i], ARGV[2]) end
return 1`;

/** The stores that replicas share through Redis or Valkey. */
export async function redisStores(url: string, settings: Settings, log: Log): Promise<Stores> {
  // The address is never quoted, as it may hold a password.
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new InputError('The address of Redis must be a URL that starts with redis:// or rediss://.');
  const redis = new Redis(url, {
    keyPrefix: PREFIX,
    lazyConnect: true,
    commandTimeout: COMMAND_TIMEOUT_MS,
    // Fail at once while disconnected, and never repeat a command: a refund must not be applied twice.
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
  });
  const epoch = await connect(redis);
  let lost = false;
  redis.on('reconnecting', () => {
    if (!lost) log('Redis is lost. Requests that have a budget are refused until it is back.');
    lost = true;
  });
  redis.on('ready', () => {
    redis.get(EPOCH_KEY).then((found) => {
      lost = found !== epoch;
      log(lost ? `${DATA_LOST}.` : 'Redis is back.');
    }, ignore);
  });
  return {
    ledger: redisLedger(redis, epoch),
    memory: redisMemory(redis, settings),
    warmth: redisWarmth(redis),
    isReachable: () => !lost,
    close: () => redis.disconnect(),
  };
}

async function connect(redis: Redis): Promise<string> {
  let fault: unknown;
  redis.on('error', (error) => (fault = error));
  try {
    await redis.connect();
    await redis.set(EPOCH_KEY, randomUUID(), 'NX');
    return (await redis.get(EPOCH_KEY))!;
  } catch (error) {
    redis.disconnect();
    throw new DaaError('budget-unavailable', `Redis cannot be reached: ${errorMessage(fault ?? error)}`);
  }
}

function redisLedger(redis: Redis, epoch: string): Ledger {
  const keysOf = (accounts: readonly Account[]): string[] => accounts.map(({ name }) => `account:${name}`);
  const add = (accounts: readonly Account[], ...numbers: number[]): Promise<unknown> =>
    redis.eval(ADD_SCRIPT, accounts.length + 1, EPOCH_KEY, ...keysOf(accounts), epoch, ...numbers);
  return {
    hold: async (accounts, amount) => (await add(accounts, amount, ...accounts.map(({ limit }) => limit))) === 1,
    adjust: async (accounts, amount) => void (await add(accounts, amount)),
    totals: async (accounts) => (await redis.mget(keysOf(accounts))).map(Number),
  };
}

function redisMemory(redis: Redis, { memoryTtlMs }: Settings): Memory {
  return {
    async get(keys) {
      if (keys.length === 0) return [];
      try {
        return (await redis.mget(keys.map((key) => `memory:${key}`))).map((value) => value ?? undefined);
      } catch {
        throw new Fault(503, 'store_unavailable', 'Stored responses cannot be read while Redis is lost.');
      }
    },
    set: (key, value) => redis.set(`memory:${key}`, value, 'PX', memoryTtlMs).then(ignore, ignore),
    isEmpty: () => false,
  };
}

// Without Redis, every cache is taken to be cold.
function redisWarmth(redis: Redis): WarmthStore {
  return {
    get: (keys) =>
      redis.mget(keys.map((key) => `warmth:${key}`)).then(
        (tokens) => tokens.map(Number),
        () => keys.map(() => 0),
      ),
    set: (key, tokens, ttlMs) => redis.set(`warmth:${key}`, tokens, 'PX', Math.ceil(ttlMs)).then(ignore, ignore),
  };
}

function ignore(): void {}
