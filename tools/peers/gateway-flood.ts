// The gateway's memory and its /health under 100 large or deeply nested bodies at once. Needs Linux and curl.
// Usage: node tools/peers/gateway-flood.ts [--only valid]
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { startDaa } from './gateway/peers.ts';
import { startUpstream } from './gateway/rig.ts';

const AT_ONCE = 100;
const CURL_FLAGS = ['-sf', '--noproxy', '*', '-o', '/dev/null', '-w', '%{time_total}'];
const SIZE = 30 * 2 ** 20;
const { values: flags } = parseArgs({ options: { only: { type: 'string', default: '' } } });

const asking = (content: string, count = 1): string =>
  JSON.stringify({ model: 'daa', messages: Array<object>(count).fill({ role: 'user', content }) });
const BODIES: Record<string, () => string> = {
  'nested, 30 MiB': () => '['.repeat(SIZE),
  'valid, 30 MiB': () => asking('word '.repeat(SIZE / 5)),
  'valid, 30 MiB, no stated length': () => asking('word '.repeat(SIZE / 5)),
  'valid, 30 MiB, not Latin-1': () => asking(`語${'word '.repeat(SIZE / 5)}`),
  'valid, 3 MiB, not Latin-1': () => asking(`語${'word '.repeat(SIZE / 50)}`),
  'valid, 160,000 messages': () => asking('a', 160_000),
  '499,000 wrong messages': () => JSON.stringify({ model: 'daa', messages: Array<number>(499_000).fill(1) }),
};

function post(url: string, body: Buffer, chunked: boolean): Promise<string> {
  const headers = { 'content-type': 'application/json', ...(chunked && { 'transfer-encoding': 'chunked' }) };
  return new Promise((resolve) => {
    request(`${url}/v1/chat/completions`, { method: 'POST', headers }, (response) =>
      response.resume().on('close', () => resolve(String(response.statusCode))),
    )
      .on('error', (error: NodeJS.ErrnoException) => resolve(error.code ?? 'lost'))
      .end(body);
  });
}

const upstream = await startUpstream();
const model = (input: number): object => ({
  provider: 'openai-compatible',
  model: `costs-${input}`,
  baseUrl: `${upstream.url}/v1`,
  price: { input, output: input },
});
const rows: Record<string, object> = {};
for (const [name, make] of Object.entries(BODIES).filter(([name]) => name.includes(flags.only))) {
  const gateway = await startDaa({ premium: 'big', models: { big: model(10), small: model(0.1), tiny: model(0.2) } });
  const body = Buffer.from(make());
  let [flooding, slowestMs] = [true, 0];
  const posts = Array.from({ length: AT_ONCE }, () => post(gateway.url, body, name.includes('no stated length')));
  const replies = Promise.all(posts).finally(() => (flooding = false));
  for (; flooding; await sleep(20)) {
    // Timed in a process of its own, as this one is busy sending.
    const { stdout } = await promisify(execFile)('curl', [...CURL_FLAGS, `${gateway.url}/health`]);
    slowestMs = Math.max(slowestMs, Number(stdout) * 1000);
  }
  const counts = [...Map.groupBy(await replies, String)].map(([status, { length }]) => `${length} x ${status}`);
  const peakKb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${gateway.pid}/status`, 'utf8'))![1]);
  rows[name] = {
    'peak MB': Math.round(peakKb / 1024),
    '/health ms': Math.round(slowestMs),
    replies: counts.join(', '),
  };
  await gateway.stop();
}
await upstream.stop();
console.table(rows);
