// What the gateway adds: latency under full arbitration, memory over many requests, and stalls during embeddings.
// Usage: node tools/peers/gateway-overhead.ts [latency] [memory] [stalls] [--requests 100000]
// MiniLM is downloaded on first use.
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { freePort, startServer, startUpstream, type Running } from './gateway/rig.ts';
import type { Report } from './gateway/subject.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { requests: { type: 'string', default: '100000' } },
});
const agent = new Agent({ keepAlive: true });
const CHAT = '/v1/chat/completions';
const TOKENS_PER_TURN = 500;
let serial = 0;

/** Sends a request, and gives the milliseconds until its reply was read. */
function timed(server: Running, path: string, fields: object): Promise<number> {
  const body = Buffer.from(JSON.stringify(fields));
  const start = performance.now();
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', agent, headers: { 'content-type': 'application/json' } };
    request(server.url + path, options, async (response) => {
      const reply = await text(response);
      if (response.statusCode === 200) resolve(performance.now() - start);
      else reject(new Error(reply));
    })
      .on('error', reject)
      .end(body);
  });
}

/** No two conversations share any text, so no cache helps. */
function conversation(tokens: number): object[] {
  const turn = (index: number): object => ({
    role: index % 2 ? 'assistant' : 'user',
    content: `Note ${serial++}. ${'The ledger was read and it balanced too. '.repeat(TOKENS_PER_TURN / 10)}`,
  });
  const history = Array.from({ length: tokens / TOKENS_PER_TURN }, (_, index) => turn(index));
  return [...history, { role: 'user', content: `Question ${serial++}: what is six times seven?` }];
}

async function withGateway(
  encoder: string,
  work: (gateway: Running, report: () => Promise<Report>) => Promise<void>,
): Promise<void> {
  const reportPort = String(await freePort());
  const program = [
    process.execPath,
    '--conditions=@daa/source',
    '--expose-gc',
    join(import.meta.dirname, 'gateway/subject.ts'),
  ];
  const gateway = await startServer(
    (port) => [...program, String(port), reportPort, upstream.url, encoder],
    process.env,
  );
  await work(gateway, async () => (await fetch(`http://127.0.0.1:${reportPort}`)).json() as Promise<Report>);
  await gateway.stop();
}

function summary(times: number[]): { 'median ms': number; 'p95 ms': number } {
  const sorted = times.toSorted((first, second) => first - second);
  const at = (share: number): number => Number(sorted[Math.floor(sorted.length * share)]!.toFixed(2));
  return { 'median ms': at(0.5), 'p95 ms': at(0.95) };
}

/** One request at a time. The first third warms up. */
async function timeEach(count: number, send: () => Promise<number>): Promise<number[]> {
  const times = [];
  while (times.length < count) times.push(await send());
  return times.slice(count / 3);
}

async function latency(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const encoder of ['lexical', 'minilm']) {
    await withGateway(encoder, async (gateway) => {
      for (const tokens of [1000, 100_000]) {
        const count = tokens > 1000 ? 90 : encoder === 'minilm' ? 300 : 900;
        const measure = async (server: Running, model: string, messages = () => conversation(tokens)) =>
          summary(await timeEach(count, () => timed(server, CHAT, { model, messages: messages() })));
        const direct = await measure(upstream, 'big');
        const add = (label: string, times: typeof direct): void => {
          rows[`${tokens} tokens, ${label}`] = {
            ...times,
            'added ms': Number((times['median ms'] - direct['median ms']).toFixed(2)),
          };
        };
        if (encoder === 'lexical') add('pass-through', await measure(gateway, 'big'));
        add(`${encoder}, new history`, await measure(gateway, 'daa'));
        const earlier = conversation(tokens - 2 * TOKENS_PER_TURN).slice(0, -1);
        add(
          `${encoder}, next turn`,
          await measure(gateway, 'daa', () => [...earlier, ...conversation(2 * TOKENS_PER_TURN)]),
        );
      }
    });
  }
  console.log(
    'Latency against one direct call. Arbitration encodes, holds a budget and asks two cheap models. Audits are off.',
  );
  console.table(rows);
}

async function memory(): Promise<void> {
  const question = (): object[] => conversation(0);
  const kinds = [
    () => [CHAT, { messages: question() }],
    () => ['/v1/messages', { messages: question(), max_tokens: 500 }],
    () => ['/v1/responses', { input: question() }],
  ] as (() => [string, object])[];
  await withGateway('lexical', async (gateway, report) => {
    const rows: Record<string, object> = {};
    let sent = 0;
    for (let tenth = 1; tenth <= 10; tenth++) {
      const sendAll = async (): Promise<void> => {
        while (sent < (Number(flags.requests) * tenth) / 10) {
          const index = sent++;
          const [path, fields] = kinds[index % kinds.length]!();
          await timed(gateway, path, { ...fields, model: index % 2 ? 'daa' : 'big', stream: index % 5 === 0 });
        }
      };
      await Promise.all(Array.from({ length: 32 }, sendAll));
      rows[`${sent} requests`] = await report();
    }
    console.log('Memory after a collection. Three protocols; half of the requests arbitrated, and a fifth streamed.');
    console.table(rows, ['heapMb', 'buffersMb', 'residentMb']);
  });
}

async function stalls(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const encoder of ['lexical', 'minilm']) {
    await withGateway(encoder, async (gateway, report) => {
      const bystander = (): Promise<number> => timed(gateway, CHAT, { model: 'big', messages: conversation(0) });
      const embed = (): Promise<number> => timed(gateway, CHAT, { model: 'daa', messages: conversation(100_000) });
      await Promise.all([embed(), timeEach(600, bystander)]);
      await report();
      rows[`${encoder}, idle`] = {
        ...summary(await timeEach(300, bystander)),
        longestStallMs: (await report()).longestStallMs,
      };
      let embedding = true;
      const embeddings = timeEach(encoder === 'minilm' ? 3 : 30, embed).finally(() => (embedding = false));
      const times = [];
      while (embedding) times.push(await bystander());
      const busy = { ...summary(times), longestStallMs: (await report()).longestStallMs };
      rows[`${encoder}, encoding`] = { ...busy, 'encoded request ms': summary(await embeddings)['median ms'] };
    });
  }
  console.log('Short pass-through requests, alone and beside the encoding of new 100,000-token histories.');
  console.table(rows);
}

const upstream = await startUpstream();
for (const [name, measure] of Object.entries({ latency, memory, stalls })) {
  if (positionals.length === 0 || positionals.includes(name)) await measure();
}
await upstream.stop();
agent.destroy();
