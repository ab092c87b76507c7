import { setTimeout as sleep } from 'node:timers/promises';
import { usageOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { runDaa } from '@daa/test-support/cli';
import { describe, expect, test } from 'vitest';
import { eventsOf, eventually, pool, serve, vendor } from './harness.ts';
import { configFile, redisProgram, replica, startRedis, stop } from './processes.ts';

const environment = { APP_KEY: 'app-key-0123456789', OTHER_KEY: 'other-key-0123456789' };
const headers = { authorization: `Bearer ${environment.APP_KEY}` };
const keysWith = (allowance) => ({ app: { env: 'APP_KEY', admin: true, ...allowance }, other: { env: 'OTHER_KEY' } });

// Input is free and an output token costs a cent, so a call of 100 tokens holds and costs exactly one dollar.
const price = { input: 0, output: 10_000 };
const dollarModel = (wait = undefined) =>
  scriptedModel('big', async () => (await wait, { text: 'Hi', usage: usageOf({ input: 1, output: 100 }) }), { price });
const DOLLAR_REPLY = { text: 'Hi', usage: { input: 1, output: 100 } };
const spend = ({ ask }, fields = {}) =>
  ask('Hi', { max_tokens: 100, headers, ...fields }).then(
    ({ status }) => status,
    () => 'lost',
  );
const remaining = ({ metric }) => metric('daa_budget_remaining_usd{budget="key:app"}', headers);
const times = (count, work) => Array.from({ length: count }, work);

function configFor(server, budgetUsd) {
  const big = { provider: 'openai-compatible', model: 'big', baseUrl: server.url, price };
  return configFile({ premium: 'big', models: { big }, gateway: { keys: keysWith({ budgetUsd }) } });
}

describe('one process', () => {
  test('lets one of eight concurrent calls through when there is room for one', async () => {
    const gate = Promise.withResolvers();
    const served = await serve({
      premium: dollarModel(gate.promise),
      environment,
      gateway: { keys: keysWith({ budgetUsd: 1.5 }) },
    });
    const statuses = times(8, () => spend(served));
    await eventually(async () => expect(await remaining(served)).toBe(0.5));
    gate.resolve();
    expect((await Promise.all(statuses)).sort()).toEqual([200, ...times(7, () => 402)]);
    expect(await spend(served, { headers: { 'x-api-key': environment.OTHER_KEY } })).toBe(200);
  });

  test("makes a disputed step wait for others' holds, and serves no unconfirmed answer", async () => {
    const reply = (text, delayMs) => async () => (
      await sleep(delayMs),
      { text, usage: usageOf({ input: 9, output: 9 }) }
    );
    const served = await serve({
      ...pool('', reply('41', 5), reply('43', 5)),
      premium: scriptedModel('big', reply('42', 100), { price: { input: 5, output: 25 } }),
      environment,
      gateway: { keys: keysWith({ budgetUsd: 5 }) },
    });
    const ask = async () => (await served.ask('What is six times seven?', { max_tokens: 32_000, headers })).json();
    const answers = (await Promise.all(times(12, ask))).map(({ choices }) => choices?.[0].message.content);
    expect(answers).toEqual(times(12, () => '42'));
    expect(await remaining(served)).toBeGreaterThan(4.99);
  });

  test('serves a disputed answer only as best effort, and marks it', async () => {
    const options = { ...pool('42', '41', '43'), budget: { totalUsd: 0.1 } };
    const ask = async (bestEffort, stream) =>
      (await serve({ ...options, bestEffort })).ask('What is six times seven?', { max_tokens: 32_000, stream });
    expect((await ask(undefined)).status).toBe(402);
    const [whole, streamed] = [await ask(true), await ask(true, true)];
    expect([whole, streamed].map(({ headers }) => headers.get('x-daa-best-effort'))).toEqual(['true', 'true']);
    expect((await eventsOf(streamed)).find(({ daa }) => daa).daa.bestEffort).toBe(true);
  });

  test('gives back what was held and not spent, and bounds a request that sets no limit', async () => {
    const premium = dollarModel();
    const served = await serve({ premium, environment, gateway: { keys: keysWith({ budgetUsd: 10 }) } });
    expect(await spend(served, { max_tokens: undefined })).toBe(200);
    expect(premium.requests[0].maxOutputTokens).toBeLessThanOrEqual(1000);
    expect(await remaining(served)).toBe(9);
  });

  test('refuses a model without a price under a budget', async () => {
    const { ask } = await serve({ premium: scriptedModel('big', 'Hi', { price: undefined }), budget: { totalUsd: 1 } });
    expect((await (await ask('Hi')).json()).error).toMatchObject({
      code: 'insufficient_quota',
      message: expect.stringContaining('no price'),
    });
  });

  test('renews a daily budget, while the total lasts over days and restarts', async () => {
    let now = Date.parse('2030-01-01T23:59:00Z');
    const options = { premium: dollarModel(), environment, budget: { totalUsd: 2 }, clock: () => now };
    const gateway = { keys: keysWith({ budgetUsd: 1, period: 'day' }) };
    const first = await serve({ ...options, gateway });
    expect([await spend(first), await spend(first)]).toEqual([200, 402]);
    await first.gateway.close();
    const second = await serve({ ...options, gateway, folder: first.folder });
    expect(await spend(second)).toBe(402);
    for (const expected of [200, 402]) {
      now += 86_400_000;
      expect(await spend(second)).toBe(expected);
    }
  });

  test('counts spending and open holds after SIGKILL, and drains on SIGTERM', async () => {
    const gate = Promise.withResolvers();
    const server = await vendor(() => [DOLLAR_REPLY, { fault: 'hang' }, gate.promise][server.calls.length - 1]);
    const config = configFor(server, 3);
    const killed = await replica(config, [], environment);
    expect(await spend(killed)).toBe(200);
    const interrupted = spend(killed);
    await eventually(() => expect(server.calls).toHaveLength(2));
    await stop(killed.child);
    expect(await interrupted).toBe('lost');

    const restarted = await replica(config, [], environment);
    expect(await remaining(restarted)).toBe(1);
    const last = spend(restarted);
    await eventually(() => expect(server.calls).toHaveLength(3));
    expect(await remaining(restarted)).toBe(0);
    const stopped = stop(restarted.child, 'SIGTERM');
    await eventually(async () => expect((await fetch(`${restarted.url}/health`)).status).toBe(503));
    gate.resolve(DOLLAR_REPLY);
    expect(await last).toBe(200);
    await stopped;
    expect(restarted.child.exitCode).toBe(0);
  });

  test('names the file and the field of a bad setting', async () => {
    const { status, stderr } = await runDaa(['serve', '--config', configFor({ url: 'http://127.0.0.1' }, -1)]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/daa\.config\.json: gateway: keys\.app\.budgetUsd: /)]);
  });
});

describe.skipIf(!redisProgram)('replicas that share Redis', () => {
  test('never overspend under 200 concurrent requests, also when one is killed', async () => {
    let gate = Promise.resolve();
    const server = await vendor(() => gate.then(() => DOLLAR_REPLY));
    const redis = await startRedis();
    const start = (config) => Promise.all(times(2, () => replica(config, ['--redis', redis.url], environment)));
    const [doomed, survivor] = await start(configFor(server, 300));
    const wave = (...replicas) => Promise.all(times(200, (_, index) => spend(replicas[index % replicas.length])));

    expect(await wave(doomed, survivor)).toEqual(times(200, () => 200));

    // Half of the next wave fits. The kill comes while every call that was admitted is still upstream.
    const release = Promise.withResolvers();
    gate = release.promise;
    const early = times(10, () => spend(doomed));
    await eventually(() => expect(server.calls).toHaveLength(210));
    const second = wave(doomed, survivor);
    await eventually(() => expect(server.calls.length).toBeGreaterThanOrEqual(300));
    await stop(doomed.child);
    release.resolve();
    expect(await Promise.all(early)).toEqual(times(10, () => 'lost'));
    expect(await second).toContain(402);

    expect(await wave(survivor)).toEqual(times(200, () => 402));
    expect(server.calls).toHaveLength(300);
    expect(await remaining(survivor)).toBe(0);
  });

  test('fail closed while it is lost, and if it comes back empty', async () => {
    const redis = await startRedis();
    const premium = dollarModel();
    const served = await serve({
      premium,
      environment,
      redisUrl: redis.url,
      gateway: { keys: keysWith({ budgetUsd: 5 }) },
    });
    const health = (status) =>
      eventually(async () => expect((await fetch(`${served.url}/health`)).status).toBe(status));
    expect(await spend(served)).toBe(200);
    await redis.kill();
    expect(await spend(served)).toBe(503);
    expect(await spend(served, { headers: { 'x-api-key': environment.OTHER_KEY } })).toBe(200);
    await health(503);
    expect((await served.raw('GET', '/', headers)).text).toContain('Redis is lost');
    expect(await served.metric('daa_requests_total', headers)).toBe(3);
    await expect(serve({ premium, redisUrl: redis.url })).rejects.toThrow(/Redis cannot be reached/);

    await redis.restart();
    await health(200);
    expect(await spend(served)).toBe(200);
    expect(await remaining(served)).toBe(3);

    await redis.kill();
    await health(503);
    await redis.restart({ empty: true });
    await eventually(() => expect(served.logs.at(-1)).toContain('lost its data'));
    await health(503);
    expect(await (await served.ask('Hi', { headers, max_tokens: 100 })).text()).toContain('lost its data');
    expect(premium.requests).toHaveLength(3);
  });

  test('share cache warmth, stored responses and native turns', async () => {
    const redis = await startRedis();
    const native = { api: 'google', endpoint: 'origin', blocks: [{ thoughtSignature: 'signed' }] };
    const reply = { text: '42', native, usage: usageOf({ input: 10_000, output: 5 }) };
    const models = {
      ...pool(),
      premium: scriptedModel('big', reply, { price: { input: 3, cachedInput: 0.01, output: 1 } }),
    };
    const [first, second] = await Promise.all(times(2, () => serve({ ...models, redisUrl: redis.url })));
    const { id } = await first.openai.responses.create({ model: 'big', input: 'word'.repeat(10_000) });
    const { model } = await second.openai.responses.create({ model: 'daa', input: 'Easy?', previous_response_id: id });
    expect(model).toBe('big');
    expect(models.economy[0].requests).toEqual([]);
    expect(models.premium.requests[1].messages[1].native).toEqual(native);
  });
});
