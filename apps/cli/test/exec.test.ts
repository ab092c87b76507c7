import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { expect, test } from 'vitest';
import { launchFor } from '../src/commands/exec/launch.ts';
import { loadConfig } from '../src/config/load.ts';

const URL = 'http://127.0.0.1:1234';
// The premium model also leaves an error to be thrown where no request can catch it.
const CONFIG = `
const model = (modelId, costUsd, price) => ({
  provider: 'own', modelId, price: { input: price, output: price }, capabilities: {},
  async generate() {
    if (price > 1) void Promise.reject(new Error('a stray'));
    const usage = { input: 100, output: 100, cachedInput: 0, cacheWrite: 0, longCacheWrite: 0, reasoning: 0 };
    return { text: '42', toolCalls: [], finishReason: 'stop', usage, costUsd };
  },
});
export default {
  premium: 'big',
  models: { big: model('claude-big', 0.2, 1000), small: model('small-1', 0.0002, 1), tiny: model('tiny-1', 0.0002, 1) },
  gateway: { keys: { app: { env: 'NOT_SET' } } },
};`;
const ASK = `
for (const model of process.argv.slice(1)) {
  const { headers } = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
    body: JSON.stringify({ model, messages: [{ role: 'user', content: 'What is six times seven?' }] }),
  });
  console.log(headers.get('x-daa-mode'));
}
process.exit(3);`;

function exec(...args) {
  const config = join(scratchFolder(), 'daa.config.mjs');
  writeFileSync(config, CONFIG);
  return ['exec', '--config', config, ...args];
}

test("routes a program's own model names, passes its status on, and bills on standard error", async () => {
  const { status, stdout, stderr } = await runDaa(
    exec('--', process.execPath, '-e', ASK, 'claude-big', 'any', 'tiny-1'),
  );
  expect([status, stdout]).toEqual([3, 'untrained\nuntrained\npass-through\n']);
  expect(stderr).toMatch(/daa: 3 steps in .*\ndaa: Spent \$[\d.]+, against about \$0\.40\d* without DAA/);
});

test('pins a model, outlives a stray error, and prints one document with --json', async () => {
  const { stdout } = await runDaa(exec('--json', '--model', 'big', '--', process.execPath, '-e', ASK, 'daa', 'small'));
  expect(JSON.parse(stdout)).toMatchObject({
    status: 3,
    answers: { big: 2 },
    costUsd: 0.4,
    savedUsd: 0,
    notices: [expect.stringContaining('a stray')],
  });
});

test('passes a signal on, and ends as the program did', async () => {
  const script = 'process.on("SIGINT", () => console.log("caught")); console.log("ready"); setInterval(() => {}, 1000)';
  const child = spawnDaa(exec('--', process.execPath, '-e', script));
  for (const [line, signal] of [
    ['ready\n', 'SIGINT'],
    ['caught\n', 'SIGTERM'],
  ]) {
    expect(String((await once(child.stdout, 'data'))[0])).toBe(line);
    child.kill(signal);
  }
  expect(await once(child, 'exit')).toEqual([143, null]);
});

test("lays the configuration's tool settings over the usual agents', unless a policy is set", async () => {
  const toolsWith = async (fields) => {
    const path = join(scratchFolder(), 'daa.config.mjs');
    writeFileSync(path, CONFIG.replace("premium: 'big',", `$& tools: { Read: { readOnly: false } }, ${fields}`));
    return (await loadConfig(path, { policy: false, forCodingAgent: true })).options.tools;
  };
  expect(await toolsWith('')).toMatchObject({ Read: { readOnly: false }, Bash: { ignore: ['description'] } });
  expect(await toolsWith("policy: 'policy.json',")).toEqual({ Read: { readOnly: false } });
});

test('names a program that is missing', async () => {
  const { status, stderr } = await runDaa(exec('--', 'no-such-program'));
  expect([status, stderr]).toEqual([127, expect.stringContaining('no-such-program: no such program')]);
});

test("gives each agent what it reads, and none of the vendors' keys", () => {
  const given = { ANTHROPIC_API_KEY: 'secret', ANTHROPIC_AUTH_TOKEN: 'secret', OPENAI_API_KEY: 'secret', KEPT: '1' };
  const claude = launchFor(['/bin/claude', '-p', 'codex'], URL, given);
  expect(claude).toMatchObject({
    command: ['/bin/claude', '-p', 'codex'],
    env: { ANTHROPIC_BASE_URL: URL, KEPT: '1' },
  });
  expect(claude.env).not.toHaveProperty('ANTHROPIC_API_KEY');
  const codex = launchFor(['npx', '-y', '@openai/codex@latest', 'exec'], URL, given);
  expect(codex.command.join(' ')).toMatch(
    /^npx -y @openai\/codex@latest -c .*1234\/v1.* -c model_provider="daa" exec$/,
  );
  expect(JSON.stringify([claude, codex])).not.toContain('secret');
  const { env } = launchFor(['opencode'], URL, { OPENCODE_CONFIG_CONTENT: '{"theme": "mine"}' });
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toMatchObject({ theme: 'mine', model: 'daa/daa' });
});
