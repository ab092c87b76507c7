// Requests a second through DAA, Portkey and LiteLLM, each passing through to the same loopback upstream.
// Needs Linux, wrk and python3. Each option but the first is a regular expression.
// Usage: node tools/peers/gateway.ts [--seconds 4] [--only 'budget|Portkey'] [--provider anthropic] [--workload short]
import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { parseArgs, promisify } from 'node:util';
import { BENCHMARK_KEY, contenders, PROVIDERS, type Contender, type Provider } from './gateway/peers.ts';
import { scratchFile, startUpstream, type Running } from './gateway/rig.ts';

const CONNECTIONS = 32;
const WARM_UP_REQUESTS = 10_000;
const TICKS_PER_SECOND = Number(execFileSync('getconf', ['CLK_TCK']));
const anything = { type: 'string', default: '' } as const;
const { values: flags } = parseArgs({
  options: { seconds: { type: 'string', default: '4' }, only: anything, provider: anything, workload: anything },
});

const question = { role: 'user', content: 'What is six times seven?' };
const history = Array.from({ length: 20 }, (_, turn) => ({
  role: turn % 2 ? 'assistant' : 'user',
  content: 'Some earlier words. '.repeat(100),
}));
const WORKLOADS = {
  short: { messages: [question] },
  streamed: { messages: [question], stream: true },
  '10k tokens': { messages: [...history, question] },
};

/** The CPU time of every process in the group. */
function cpuSeconds(group: number): number {
  let ticks = 0;
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const [, , groupId, , , , , , , , , user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .split(') ')
        .at(-1)!
        .split(' ');
      if (Number(groupId) === group) ticks += Number(user) + Number(system);
    } catch {
      // It has ended since the listing.
    }
  }
  return ticks / TICKS_PER_SECOND;
}

async function measure(
  server: Running,
  contender: Contender,
  provider: Provider,
  workload: object,
): Promise<{ requests: number; rate: number; cpuMs: number }> {
  const url = server.url + PROVIDERS[provider].path;
  const body = JSON.stringify({ model: 'big', max_tokens: 500, ...workload });
  const headers = {
    'content-type': 'application/json',
    authorization: `Bearer ${BENCHMARK_KEY}`,
    ...contender.headers,
  };
  const reply = await (await fetch(url, { method: 'POST', headers, body })).text();
  if (!reply.includes(' 42.')) throw new Error(`${contender.name} did not pass the answer through: ${reply}`);

  const script = scratchFile('post.lua', `wrk.method = "POST"\nwrk.body = [==[${body}]==]\n`);
  const headerFlags = Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  const before = cpuSeconds(server.pid);
  const { stdout } = await promisify(execFile)('wrk', [
    '-t1',
    `-c${CONNECTIONS}`,
    `-d${flags.seconds}`,
    '--timeout',
    '30s',
    '-s',
    script,
    ...headerFlags,
    url,
  ]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`${contender.name} failed under load:\n${stdout}`);
  const requests = Number(/(\d+) requests in/.exec(stdout)![1]);
  return {
    requests,
    rate: Number(/Requests\/sec:\s+(\S+)/.exec(stdout)![1]),
    cpuMs: ((cpuSeconds(server.pid) - before) * 1000) / requests,
  };
}

const upstream = await startUpstream();
const results: { contender: Contender; task: string; rate: number; cpuMs: number }[] = [];
const workloads = Object.entries(WORKLOADS).filter(([name]) => name.match(flags.workload));
for (const provider of Object.keys(PROVIDERS).filter((name) => name.match(flags.provider)) as Provider[]) {
  for (const contender of contenders(upstream, provider).filter(({ name }) => name.match(flags.only))) {
    console.error(`${provider}: ${contender.name}...`);
    const server = await contender.start();
    for (const [workload, body] of workloads) {
      const task = `${provider}, ${workload}`;
      try {
        // Counted in requests, so that a slow contender is as well compiled as a fast one.
        for (let sent = 0; sent < WARM_UP_REQUESTS;)
          sent += (await measure(server, contender, provider, body)).requests;
        results.push({ contender, task, ...(await measure(server, contender, provider, body)) });
      } catch (error) {
        if (!contender.isPeer) throw error;
        console.log(`Left out of "${task}". ${(error as Error).message}`);
      }
    }
    await server.stop();
  }
}
await upstream.stop();

const round = (ratio: number): number | undefined => (ratio > 0 && ratio < Infinity ? +ratio.toFixed(2) : undefined);
const table = [...Map.groupBy(results, ({ task }) => task).values()].flatMap((rows) => {
  const peers = rows.filter(({ contender }) => contender.isPeer);
  return rows.map(({ task, contender, rate, cpuMs }) => [
    `${task}: ${contender.name}`,
    {
      'requests/s': Math.round(rate),
      'x best peer': round(rate / Math.max(...peers.map((peer) => peer.rate))),
      'CPU ms/request': Number(cpuMs.toFixed(3)),
      'x best peer, by CPU': round(Math.min(...peers.map((peer) => peer.cpuMs)) / cpuMs),
    },
  ]);
});
console.log(`${CONNECTIONS} connections`);
console.table(Object.fromEntries(table));
