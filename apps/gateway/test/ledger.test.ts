import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { scratchFolder } from '@daa/test-support';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readSettings } from '../src/settings.ts';
import { Budgets } from '../src/state/budgets.ts';
import { localStores } from '../src/state/local.ts';
import { redisStores } from '../src/state/redis.ts';
import { HOLD_LEASE_MS } from '../src/state/stores.ts';
import { redisProgram, startRedis } from './processes.ts';

const settings = readSettings({});
const allowances = [
  ['total', { budgetUsd: 10, period: 'ever' }],
  ['key:app', { budgetUsd: 5, period: 'ever' }],
];

// Each starts as the first release left it, with a dollar spent.
const PLACES = {
  SQLite() {
    const path = join(scratchFolder(), 'ledger.db');
    const database = new DatabaseSync(path);
    database.exec(`
      PRAGMA user_version = 1;
      CREATE TABLE accounts (name TEXT PRIMARY KEY, total INTEGER NOT NULL) WITHOUT ROWID;
      INSERT INTO accounts VALUES ('total:ever', 1000000000), ('key:app:ever', 1000000000)`);
    database.close();
    onTestFinished(() => vi.useRealTimers());
    return { open: () => localStores(path, settings), age: (ms) => vi.setSystemTime(Date.now() + ms) };
  },
  async Redis() {
    const { url } = await startRedis();
    const redis = new Redis(url);
    onTestFinished(() => redis.disconnect());
    await redis.mset('daa:v1:epoch', 'old', 'daa:v1:account:total:ever', 1e9, 'daa:v1:account:key:app:ever', 1e9);
    return {
      open: () => redisStores(url, settings, () => {}),
      async age(ms) {
        for (const key of await redis.keys('daa:v1:holds:*'))
          for (const hold of await redis.zrange(key, 0, -1)) await redis.zincrby(key, -ms, hold);
      },
    };
  },
};

const read = (budget) => Promise.all([budget.remainingUsd(), budget.heldUsd()]);

describe.each(Object.keys(PLACES))('budgets in %s', (name) => {
  async function twoProcesses() {
    const place = await PLACES[name]();
    const start = async () => {
      const stores = await place.open();
      onTestFinished(() => stores.close());
      const budgets = new Budgets(stores.ledger, allowances, Date.now, () => {});
      return { ledger: stores.ledger, app: budgets.of('key:app'), anyone: budgets.of() };
    };
    return [await start(), await start(), place.age];
  }
  const it = test.skipIf(name === 'Redis' && !redisProgram);

  it('keep what the first release counted, and tell held money from spent', async () => {
    const [here, there] = await twoProcesses();
    expect(await read(here.app)).toEqual([4, 0]);
    const holds = await Promise.all([here.app.reserve(2), here.app.reserve(3), here.app.reserve(1)]);
    expect(holds.map(Boolean)).toEqual([true, false, true]);
    expect([await read(here.app), await read(there.app)]).toEqual([
      [1, 3],
      [1, 3],
    ]);
    await holds[0].settle(0.5);
    expect(await read(there.app)).toEqual([2.5, 1]);
  });

  it("count another key's holds only as far as they bind", async () => {
    const [here, there] = await twoProcesses();
    await there.anyone.reserve(4);
    expect(await read(here.app)).toEqual([4, 0]);
    await there.anyone.reserve(4);
    expect(await read(here.app)).toEqual([1, 3]);
  });

  it('take the holds of a process as spent once it stops renewing them', async () => {
    const [here, there, age] = await twoProcesses();
    await there.app.reserve(3);
    await age(HOLD_LEASE_MS * 0.7);
    await there.ledger.renew();
    await age(HOLD_LEASE_MS * 0.5);
    expect(await read(here.app)).toEqual([1, 3]);
    await age(HOLD_LEASE_MS * 0.6);
    expect(await read(here.app)).toEqual([1, 0]);
  });
});
