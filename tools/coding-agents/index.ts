// The real Claude Code, Codex and opencode each do a task through `daa exec`, against scripted vendors on loopback.
// It installs the three from npm. Usage: node --conditions=@daa/source tools/coding-agents/index.ts [claude codex opencode]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { runDaa } from '@daa/test-support/cli';
import { startVendorServer, type VendorCall, type VendorReply } from '@daa/test-support/vendors';
import { AGENTS, type Agent } from './agents.ts';
import { startDeadEnd } from './dead-end.ts';

const TASK = 'Read word.txt, and write its word in capitals to loud.txt.';
const TIMEOUT_MS = 90_000;
const CHEAP = ['small', 'tiny'];
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { install: { type: 'string', default: join(import.meta.dirname, '../../.cache/coding-agents') } },
});
const programs = join(flags.install, 'node_modules/.bin');

/** Each step is taken only once the result of the one before has come back. */
function nextStep(agent: Agent, project: string, { body, model }: VendorCall): VendorReply {
  const sent = JSON.stringify(body);
  if (!body.tools) return 'A short title';
  if (!sent.includes('marmalade')) return { toolCalls: [agent.read(join(project, 'word.txt'))] };
  if (!sent.includes('tr a-z'))
    return { toolCalls: [agent.shell('tr a-z A-Z < word.txt > loud.txt', `As ${model} puts it`)] };
  if (!sent.includes('MARMALADE')) return { toolCalls: [agent.read(join(project, 'loud.txt'))] };
  return 'The word is in loud.txt.';
}

function write(path: string, text: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

async function check(agent: Agent, home: string, proxy: string): Promise<object> {
  const project = dirname(write(join(home, 'project/word.txt'), 'marmalade\n'));
  const settings = write(join(home, agent.settings.path), agent.settings.text);
  const vendor = await startVendorServer((call) => nextStep(agent, project, call));
  const cheap = { provider: 'openai-compatible', baseUrl: vendor.url, price: { input: 0.1, output: 0.5 } };
  const models = {
    big: { ...agent.premium, baseUrl: vendor.url, apiKeyEnv: 'VENDOR_KEY', price: { input: 4, output: 20 } },
    ...Object.fromEntries(CHEAP.map((model) => [model, { ...cheap, model }])),
  };
  const config = write(join(home, 'daa.config.json'), JSON.stringify({ premium: 'big', models }));
  const env = {
    ...agent.env,
    HOME: home,
    PATH: `${programs}:${process.env.PATH}`,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
    VENDOR_KEY: 'only-for-the-loopback-vendor',
  };
  const args = ['exec', '--config', config, '--json', '--', ...agent.command(TASK)];
  const { status, stdout, stderr } = await runDaa(args, { cwd: project, env, timeout: TIMEOUT_MS });
  await vendor.close();

  const output = `${stderr}\n${stdout}`;
  assert.equal(status, 0, output);
  assert.ok(existsSync(join(project, 'loud.txt')), `The task was not done.\n${output}`);
  assert.equal(readFileSync(join(project, 'loud.txt'), 'utf8'), 'MARMALADE\n');
  assert.equal(readFileSync(settings, 'utf8'), agent.settings.text);
  const { steps, failedSteps, answers, costUsd, premiumCostUsd } = JSON.parse(stdout);
  const cheapSteps = CHEAP.reduce((sum, model) => sum + (answers[model] ?? 0), 0);
  assert.ok(failedSteps === 0 && cheapSteps > 0, output);
  const refusedCalls = vendor.calls.filter(({ outcome }) => outcome === 'rejected').length;
  return { steps, cheapSteps, refusedCalls, costUsd, premiumCostUsd };
}

const deadEnd = await startDeadEnd();
const results: Record<string, object> = {};
for (const [name, agent] of Object.entries(AGENTS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  if (!existsSync(join(programs, name)))
    execFileSync('npm', ['install', '--prefix', flags.install, '--no-audit', '--no-fund', agent.package]);
  const home = mkdtempSync(join(tmpdir(), 'daa-agent-'));
  try {
    results[agent.package] = await check(agent, home, deadEnd.url);
  } catch (error) {
    console.error(`${agent.package} failed. ${(error as Error).message}`);
    process.exitCode = 1;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
deadEnd.close();
console.table(results);
