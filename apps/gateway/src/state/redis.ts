import { randomUUID } from 'node:crypto';
import { redisStore } from '@daa/core';
import { DaaError, errorMessage, InputError, type WarmthStore } from '@daa/spec';
import { Redis } from 'ioredis';
import { Fault } from '../http/fault.ts';
import type { Log, Settings } from '../settings.ts';
import { DATA_LOST, EPOCH_KEY, redisLedger } from './redis-ledger.ts';
import type { Memory, Stores } from './stores.ts';
import { redisTallies } from './tallies.ts';

const COMMAND_TIMEOUT_MS = 5000;
const PREFIX = 'daa:v1:';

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
    tallies: redisTallies(redis),
    memory: redisMemory(redis, settings),
    warmth: redisWarmth(redis),
    autopilot: redisStore(redis),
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
