// A real coding agent under `daa exec --check`, against a scripted vendor on loopback: the cheap model fails and the next
// passes. Then the same run is stopped at evenly spread moments, by Ctrl-C and by SIGKILL. Run index.ts first, to install.
// Usage: node --conditions=@daa/source tools/coding-agents/checked.ts [--stops 10] [claude codex opencode]
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { spawnDaa } from '@daa/test-support/cli';
import { startVendorServer } from '@daa/test-support/vendors';
import { AGENTS, type Agent } from './agents.ts';
import { startDeadEnd } from './dead-end.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    install: { type: 'string', default: join(import.meta.dirname, '../../.cache/coding-agents') },
    stops: { type: 'string', default: '10' },
  },
});
const PROJECT = `git init -q; echo old > staged; echo old > word.txt; echo node_modules > .gitignore
  git add .; git -c user.name=a -c user.email=a@example.com commit -qm first
  echo mine > staged; git add staged; echo marmalade > word.txt; echo mine > untracked
  mkdir node_modules; echo 'grep MARMALADE loud.txt' > node_modules/test.sh`;
const WORK = 'cksum staged word.txt untracked node_modules/*; git ls-files -s; git show-ref; git status --short';
const SCRIPTS: Record<string, string> = {
  small: 'cat word.txt > loud.txt; echo mess > mess.txt; echo spoilt > untracked; echo fin$((6*7))',
  medium: 'tr a-z A-Z < word.txt > loud.txt; echo fin$((6*7))',
};

async function measure(agent: Agent, home: string, proxy: string): Promise<object> {
  const [project, settings] = [join(home, 'project'), join(home, agent.settings.path)];
  for (const folder of [project, join(home, 'tmp'), dirname(settings)]) mkdirSync(folder, { recursive: true });
  writeFileSync(settings, agent.settings.text);
  const shell = (script: string): string => execSync(script, { cwd: project, encoding: 'utf8' });
  shell(PROJECT);
  const before = shell(WORK);

  const vendor = await startVendorServer(({ model, body }) =>
    !body.tools || JSON.stringify(body).includes('fin42') ? 'Done.' : { toolCalls: [agent.shell(SCRIPTS[model]!)] },
  );
  const entry = (model: string, input: number): object => ({
    provider: 'openai-compatible',
    model,
    baseUrl: vendor.url,
    price: { input, output: input },
  });
  const models = { big: entry('big', 10), medium: entry('medium', 1), small: entry('small', 0.1) };
  writeFileSync(join(home, 'daa.config.json'), JSON.stringify({ premium: 'big', models }));
  const PATH = `${join(flags.install, 'node_modules/.bin')}:${process.env.PATH}`;
  const env = {
    ...agent.env,
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
  };
  const args = ['exec', '--config', '../daa.config.json', '--json', '--check', 'sh node_modules/test.sh', '--'];

  async function run(stop?: { signal: NodeJS.Signals; afterMs: number }): Promise<string> {
    // In a process group of its own, which a signal reaches whole, as a terminal's does.
    const child = spawnDaa([...args, ...agent.command('Write word.txt in capitals to loud.txt.')], {
      cwd: project,
      env,
      detached: true,
    });
    child.stdin.end();
    const timer = stop && setTimeout(() => process.kill(-child.pid!, stop.signal), stop.afterMs);
    child.once('exit', () => clearTimeout(timer));
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const isApplied = shell(WORK).includes('loud.txt');
    assert.ok(stop ?? (isApplied && child.exitCode === 0), stderr);
    if (isApplied) assert.equal(readFileSync(join(project, 'loud.txt'), 'utf8'), 'MARMALADE\n');
    rmSync(join(project, 'loud.txt'), { force: true });
    assert.equal(shell(WORK), before, stderr);
    return stdout;
  }

  try {
    const started = performance.now();
    const { attempts, applied } = JSON.parse(await run()) as {
      attempts: { model: string; passed: boolean }[];
      applied: string[];
    };
    const [wholeMs, stops] = [performance.now() - started, Number(flags.stops)];
    const course = attempts.map(({ model, passed }) => `${model} ${passed ? 'passed' : 'failed'}`).join(', ');
    assert.equal(course, 'small failed, medium passed');
    for (let stop = 1; stop <= stops; stop++)
      for (const signal of ['SIGINT', 'SIGKILL'] as const) await run({ signal, afterMs: (wholeMs * stop) / stops });
    if (stops > 0) await run();
    assert.equal(shell('git worktree list').trim().split('\n').length, 1);
    return { course, applied: applied.join(), stopsSurvived: 2 * stops };
  } finally {
    await vendor.close();
  }
}

const deadEnd = await startDeadEnd();
for (const [name, agent] of Object.entries(AGENTS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const home = mkdtempSync(join(tmpdir(), 'daa-agent-'));
  try {
    console.log(agent.package, await measure(agent, home, deadEnd.url));
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
deadEnd.close();
