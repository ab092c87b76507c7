import { once } from 'node:events';
import { request } from 'node:http';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonScan } from '../src/http/json-scan.ts';
import { eventually, pool, serve } from './harness.ts';

const countOf = (value) => {
  if (typeof value !== 'object' || value === null) return 0;
  const inner = Object.values(value);
  return Math.max(1, inner.length) + inner.reduce((sum, each) => sum + countOf(each), 0);
};

test('the scan counts what a parser would find, wherever the chunks end', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', '\\', '[', '{', ',', 'é', 'a'.repeat(29), '\\'.repeat(19)) });
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.jsonValue(), tricky)), fc.integer({ min: 1, max: 150 }), (value, size) => {
      const [bytes, scan] = [Buffer.from(JSON.stringify(value)), new JsonScan()];
      let count = 0;
      for (let at = 0; at < bytes.length; at += size) count += scan.add(bytes.subarray(at, at + size));
      expect(count).toBe(countOf(value));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a deep body is refused before the rest of it is sent', async () => {
  const { url } = await serve(pool());
  const headers = { 'content-type': 'application/json', 'content-length': 29 * 2 ** 20 };
  const sending = request(`${url}/v1/messages`, { method: 'POST', headers });
  sending.write('['.repeat(200));
  const [response] = await once(sending, 'response');
  sending.destroy();
  expect(response.statusCode).toBe(400);
});

test('a client that reads only after it has sent everything gets its refusal', async () => {
  const { url } = await serve({ ...pool(), gateway: { maxBodyBytes: 1000 } });
  const sending = request(`${url}/v1/messages`, { method: 'POST', headers: { 'content-type': 'application/json' } });
  const [[response]] = await Promise.all([
    once(sending, 'response'),
    once(sending.end(Buffer.alloc(2 ** 24)), 'finish'),
  ]);
  expect(response.resume().statusCode).toBe(413);
});

test('large requests in flight keep out other large ones, but not small ones', async () => {
  const gate = Promise.withResolvers();
  const models = pool(() => gate.promise, '42');
  const { ask, metric } = await serve({ ...models, gateway: { maxBytesInFlight: 100_000 } });
  const large = 'word '.repeat(8000);
  const { id } = await (await ask(large, { model: 'small', protocol: 'responses' })).json();
  const admitted = ask(large, { model: 'big' });
  await eventually(() => expect(models.premium.requests).toHaveLength(1));
  const statusOf = async (prompt, fields) => (await ask(prompt, { model: 'small', ...fields })).status;
  expect(await statusOf(large)).toBe(429);
  expect(await statusOf('Hi', { metadata: { list: Array(1000).fill(0) } })).toBe(429);
  expect(await statusOf('Hi', { protocol: 'responses', previous_response_id: id })).toBe(429);
  expect(await statusOf('Hi')).toBe(200);
  gate.resolve('42');
  await admitted;
  expect(await statusOf(large.repeat(3))).toBe(200);
  expect(await metric('daa_bytes_in_flight')).toBe(0);
});

test.each([
  ['throws', () => JSON.parse('')],
  ['rejects', async () => JSON.parse('')],
])('a callback that %s loses no answer', async (_, broken) => {
  const { ask } = await serve({ ...pool(), onDecision: broken, log: broken });
  for (const stream of [false, true]) expect(await (await ask('Hi', { stream })).text()).toContain('42');
});
