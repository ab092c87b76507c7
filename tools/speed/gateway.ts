import { startGateway, scriptedModel, type Gateway, type GatewaySettings } from '@daa/gateway';
import type { Feature } from './measure.ts';
import { config, daa } from './program.ts';
import { scratchPath } from './workloads.ts';

const DAY_MS = 86_400_000;
const BOOK_DAYS = 30;
const QUESTION = JSON.stringify({ model: 'daa', messages: [{ role: 'user', content: 'What is six times seven?' }] });
const ASK_OFTEN = `for (let left = process.argv[1]; left > 0; left--)
  await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
    method: 'POST', headers: { 'content-type': 'application/json' }, body: ${JSON.stringify(QUESTION)},
  })).text();`;

const started: Gateway[] = [];

export async function stopGateways(): Promise<void> {
  await Promise.all(started.map((gateway) => gateway.close()));
}

async function start(gateway: GatewaySettings, environment = {}, clock = Date.now): Promise<string> {
  const folder = scratchPath(`gateway-${started.length}`);
  started.push(
    await startGateway({ premium: scriptedModel('big', '42'), port: 0, gateway, folder, environment, clock }),
  );
  return started.at(-1)!.url;
}

async function post(url: string, body: string, key = ''): Promise<void> {
  const headers = { 'content-type': 'application/json', 'x-api-key': key };
  await (await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body })).text();
}

export const operatorFeatures: Feature[] = [
  {
    name: 'daa exec',
    unit: 'steps',
    usual: 20,
    prepare: (steps) => () => daa('exec', ...config, '--', process.execPath, '-e', ASK_OFTEN, String(steps)),
  },
  {
    name: 'refuse a nested body',
    unit: 'bytes',
    usual: 3_000_000,
    async prepare(bytes) {
      const [url, body] = [await start({}), '['.repeat(bytes)];
      return () => post(url, body);
    },
  },
  {
    name: `dashboard over ${BOOK_DAYS} days`,
    unit: 'keys',
    usual: 10,
    async prepare(count) {
      const names = Array.from({ length: count }, (_, index) => `KEY_FOR_TIMING_ONLY_${index}`);
      const keys = Object.fromEntries(names.map((name) => [name, { env: name, admin: true }]));
      let now = Date.now();
      const url = await start({ keys }, Object.fromEntries(names.map((name) => [name, name])), () => now);
      for (let day = 0; day < BOOK_DAYS; day++, now += DAY_MS)
        await Promise.all(names.map((key) => post(url, QUESTION, key)));
      return async () => (await fetch(url, { headers: { 'x-api-key': names[0]! } })).text();
    },
  },
];
