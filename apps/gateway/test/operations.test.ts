import { describe, expect, test } from 'vitest';
import { startGateway } from '../src/index.ts';
import { eventsOf, eventually, pool, PROTOCOLS, serve } from './harness.ts';

const environment = { APP_KEY: 'app-key-0123456789', OPS_KEY: 'ops-key-0123456789' };
const keys = { app: { env: 'APP_KEY' }, ops: { env: 'OPS_KEY', admin: true } };
const bearer = (key) => ({ authorization: `Bearer ${key}` });
const basic = (key) => ({ authorization: `Basic ${btoa(`anyone:${key}`)}` });
const JSON_TYPE = { 'content-type': 'application/json' };
const BODY = JSON.stringify({ model: 'big', ...PROTOCOLS.chat.body('Hi') });

describe('a request as a web page would send it', () => {
  test.each([
    ['from another origin', { ...JSON_TYPE, origin: 'https://page.example' }, 403],
    ['from a sandboxed frame', { ...JSON_TYPE, origin: 'null' }, 403],
    ['under a name that points at this machine', { ...JSON_TYPE, host: 'page.example:8787' }, 403],
    ['under a name that only starts like loopback', { ...JSON_TYPE, host: '127.0.0.1.page.example' }, 403],
    ['as plain text', { 'content-type': 'text/plain; application/json' }, 415],
    ['as a form', { 'content-type': 'application/x-www-form-urlencoded' }, 415],
    ['with no type', {}, 415],
  ])('%s spends nothing', async (_, headers, status) => {
    const models = pool();
    const { raw } = await serve(models);
    for (const { path } of Object.values(PROTOCOLS))
      expect((await raw('POST', path, headers, BODY)).status).toBe(status);
    expect(models.premium.requests).toEqual([]);
  });

  test('gets no permission from a preflight, and cannot read the dashboard under its own name', async () => {
    const { raw } = await serve(pool());
    const preflight = await raw('OPTIONS', '/v1/chat/completions', { origin: 'https://page.example' });
    expect(preflight.headers).not.toHaveProperty('access-control-allow-origin');
    for (const path of ['/', '/metrics', '/v1/models']) {
      expect((await raw('GET', path, { host: 'page.example' })).status).toBe(403);
      expect((await raw('GET', path, { host: 'localhost:1' })).status).toBe(200);
    }
  });
});

describe('client keys', () => {
  test('are needed once there are any, and never shown', async () => {
    const { ask, raw, logs } = await serve({ ...pool(), environment, gateway: { keys } });
    const statusWith = async (headers) => (await ask('Hi', { headers })).status;
    expect(await statusWith({})).toBe(401);
    expect(await statusWith(bearer('wrong'))).toBe(401);
    expect(await statusWith(basic(environment.OPS_KEY))).toBe(401);
    expect(await statusWith(bearer(environment.APP_KEY))).toBe(200);
    expect(await statusWith({ 'x-api-key': environment.APP_KEY })).toBe(200);
    expect((await raw('GET', '/health', {})).status).toBe(200);
    for (const path of ['/', '/metrics']) {
      expect((await raw('GET', path, {})).status).toBe(401);
      expect((await raw('GET', path, bearer(environment.APP_KEY))).status).toBe(403);
      const { text } = await raw('GET', path, { ...basic(environment.OPS_KEY), host: 'gateway.example' });
      expect(text).toMatch(/\bapp\b/);
      expect(text + logs.join()).not.toContain('0123456789');
    }
  });

  test("do not open one another's stored responses", async () => {
    const { ask } = await serve({ ...pool(), environment, gateway: { keys } });
    const send = (key, fields) => ask('Hi', { protocol: 'responses', headers: bearer(key), ...fields });
    const { id } = await (await send(environment.APP_KEY)).json();
    expect((await send(environment.OPS_KEY, { previous_response_id: id })).status).toBe(400);
    expect((await send(environment.APP_KEY, { previous_response_id: id })).status).toBe(200);
  });
});

test.each([
  [{ host: '0.0.0.0' }, /needs a client key/],
  [{ host: '' }, /needs a client key/],
  [{ gateway: { keys } }, /keys\.app\.env: .* is not set/],
  [{ gateway: { keys }, environment: { APP_KEY: 'short' } }, /at least 16 characters/],
  [{ gateway: { keys }, environment: { ...environment, OPS_KEY: environment.APP_KEY } }, /same key as keys\.app/],
  [
    { gateway: { keys: { app: { env: 'sk-pasted-key' } } } },
    /keys\.app\.env: must be the name of an environment variable/,
  ],
  [{ gateway: { maxBodyByte: 1 } }, /maxBodyByte/],
  [{ gateway: { aliases: { gpt: 'nobody' } } }, /aliases\.gpt: must be one of daa, big/],
  [{ gateway: { shadow: { budgetUsd: 1, recording: 'a.jsonl' } } }, /shadow\.recordPrompts: must be true/],
  [{ policyPath: 'missing.json' }, /missing\.json: no such file/],
  [{ redisUrl: 'localhost:6379' }, /starts with redis:/],
])('does not start with %j', async (options, message) => {
  await expect(startGateway({ ...pool(), port: 0, ...options })).rejects.toThrow(message);
});

test('binds to loopback, and says when its port is taken', async () => {
  const { hostname, port } = new URL((await serve(pool())).url);
  expect(hostname).toBe('127.0.0.1');
  await expect(startGateway({ ...pool(), port: Number(port) })).rejects.toThrow(/it is in use/);
});

describe('limits', () => {
  test('a body over the limit is refused, whether or not it states its length', async () => {
    const { raw, ask } = await serve({ ...pool(), gateway: { maxBodyBytes: 1000 } });
    for (const headers of [JSON_TYPE, { ...JSON_TYPE, 'transfer-encoding': 'chunked' }])
      expect((await raw('POST', '/v1/messages', headers, BODY.padEnd(200_000))).text).toContain('request_too_large');
    expect((await ask('Hi')).status).toBe(200);
  });

  test.each([
    ['deep nesting', `{"metadata":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, /nested more than 128/],
    ['broken JSON', '{"model": private words', /^request: not valid JSON \((?!.*private)/],
    ['bytes that are not UTF-8', Buffer.from([0x22, 0xe9, 0x22]), /not UTF-8/],
    ['a list', '[]', /expected object/],
  ])('%s is refused with its cause', async (_, body, message) => {
    const { status, text } = await (await serve(pool())).raw('POST', '/v1/chat/completions', JSON_TYPE, body);
    expect([status, JSON.parse(text).error.message]).toEqual([400, expect.stringMatching(message)]);
  });

  test('a request with too many values is refused before they are checked', async () => {
    const response = await (await serve(pool())).ask('', { messages: Array(600_000).fill(1) });
    expect([response.status, (await response.json()).error.message]).toEqual([
      413,
      expect.stringContaining('JSON values'),
    ]);
  });

  test('requests past the limit of concurrency are turned away until there is room', async () => {
    const gate = Promise.withResolvers();
    const models = pool(() => gate.promise);
    const { ask } = await serve({ ...models, gateway: { maxConcurrency: 2 } });
    const admitted = [ask('1', { model: 'big' }), ask('2', { model: 'big' })];
    await eventually(() => expect(models.premium.requests).toHaveLength(2));
    const refused = await ask('3');
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
    gate.resolve('42');
    expect((await Promise.all(admitted)).map(({ status }) => status)).toEqual([200, 200]);
    expect((await ask('4')).status).toBe(200);
  });

  test('an embedding in progress holds up no other request', async () => {
    const [gate, began] = [Promise.withResolvers(), Promise.withResolvers()];
    const encoder = { id: 'slow', stateSize: 0, embeddingSize: 0, encode: () => (began.resolve(), gate.promise) };
    const decide = () => ({ action: { strategy: 'single', model: 'big' }, reason: 'fixed', final: true });
    const { ask } = await serve({ ...pool(), encoder, policy: { name: 'fixed', pins: { encoder: 'slow' }, decide } });
    const waiting = ask('Hi');
    await began.promise;
    expect((await ask('Hi', { model: 'small' })).status).toBe(200);
    gate.resolve({ state: new Float32Array(), embedding: new Float32Array(), complexity: 0 });
    expect((await waiting).status).toBe(200);
  });
});

describe('shutdown', () => {
  test('finishes what has begun, and turns away the rest', async () => {
    const gate = Promise.withResolvers();
    const models = pool(() => gate.promise);
    const { gateway, ask, raw } = await serve(models);
    const begun = ask('Hi', { model: 'big', stream: true });
    await eventually(() => expect(models.premium.requests).toHaveLength(1));
    const closed = gateway.close();
    expect(await raw('GET', '/health', {})).toMatchObject({ status: 503, text: expect.stringContaining('draining') });
    expect((await ask('Hi')).status).toBe(503);
    gate.resolve('42');
    expect((await eventsOf(await begun)).at(-1)).toBe('[DONE]');
    await closed;
  });

  test('ends in an error what outlasts the drain', async () => {
    const { gateway, ask } = await serve({
      ...pool(() => new Promise(() => {})),
      gateway: { drainMs: 1, keepAliveMs: 1 },
    });
    const begun = await ask('Hi', { model: 'big', stream: true });
    const [events] = await Promise.all([eventsOf(begun), gateway.close()]);
    expect(events).toMatchObject([{ error: { code: 'aborted' } }]);
  });
});
