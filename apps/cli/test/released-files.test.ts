import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { loadEncoder } from '@daa/encoder';
import { readRecording } from '@daa/spec/files';
import { findProgram, repositoryRoot, scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { expect, onTestFinished, test } from 'vitest';

const released = (name) => join(import.meta.dirname, 'released', name);
const config = ['--config', 'daa.config.ts', '--json'];
const KEY = 'ann-0123456789abcdef0123';
const redisServer = findProgram('redis-server');

function project() {
  const cwd = scratchFolder();
  cpSync(released('files'), cwd, { recursive: true });
  symlinkSync(join(repositoryRoot, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const daa = async (...args) => {
    const { status, stdout, stderr } = await runDaa([...args, ...config], { cwd });
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return {
    cwd,
    daa,
    lines: (name) =>
      readFileSync(join(cwd, name), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

async function serve(cwd, ...args) {
  const gateway = spawnDaa(['serve', '--port', '0', ...config, ...args], {
    cwd,
    env: { ...process.env, ANN_KEY: KEY },
  });
  onTestFinished(() => gateway.kill('SIGKILL'));
  const { url } = JSON.parse(String(await once(gateway.stdout, 'data')));
  const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' };
  const metrics = await (await fetch(`${url}/metrics`, { headers })).text();
  expect(metrics).toContain('daa_budget_remaining_usd{budget="key:ann"} 4.999176');
  return (path, body) => fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) });
}

test("a recording and a recorder's journal keep every answer", async () => {
  const { cwd, daa, lines } = project();
  const stored = await readRecording(join(cwd, 'complete.jsonl'));
  expect(stored).toEqual(lines('complete.jsonl'));
  expect((await daa('record', 'tasks.jsonl', '--out', 'complete.jsonl')).spentUsd).toBe(0);
  expect(lines('complete.jsonl')).toMatchObject(stored);

  const paid = lines('partial.jsonl.journal').length;
  const { models } = await daa('record', 'tasks.jsonl', '--out', 'partial.jsonl', '--dry-run');
  expect(models.reduce((sum, { reused }) => sum + reused, 0)).toBe(paid);
});

test('a decision log is added to, with the fields that it had', async () => {
  const { daa, lines } = project();
  const before = lines('decisions.jsonl');
  await daa('run', 'Double 4.');
  const after = lines('decisions.jsonl');
  expect(after.slice(0, before.length)).toEqual(before);
  expect(Object.keys(after[before.length])).toEqual(expect.arrayContaining(Object.keys(before[0])));
});

test('a benchmark log resumes, with nothing played again', async () => {
  const { daa, lines } = project();
  const before = lines('bench/log.jsonl');
  const summary = await daa('bench', released('programs/docs-benchmarks.ts'), '--limit', '4', '--out', 'bench');
  expect(summary).toMatchObject({ tasks: 4, accuracy: 1, costUsd: expect.closeTo(0.00042, 9) });
  expect(lines('bench/log.jsonl')).toEqual(before);
});

test('encoder weights give the same id and the same numbers', async () => {
  const encoder = await loadEncoder(released('files/encoder.json.gz'));
  const steps = ['Refund order 7.', 'I deleted the account.'];
  const { mistake, complexity } = await encoder.encode({ task: steps[0], steps, context: '' });
  expect([encoder.id, mistake, complexity]).toEqual([
    'lexical-1-50c30e70',
    expect.closeTo(0.992544, 5),
    expect.closeTo(0.930522, 5),
  ]);
});

test('a ledger keeps what was spent, and becomes private', async () => {
  const { cwd } = project();
  await serve(cwd);
  const modes = readdirSync(join(cwd, 'state')).map((name) => statSync(join(cwd, 'state', name)).mode & 0o077);
  if (process.platform !== 'win32') expect(new Set(modes)).toEqual(new Set([0]));
});

test.skipIf(!redisServer)("Redis's keys keep what was spent, and stored responses", async () => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const port = String(probe.address().port);
  await once(probe.close(), 'close');
  const redis = spawn(redisServer, ['--bind', '127.0.0.1', '--port', port, '--save', '']);
  onTestFinished(() => redis.kill('SIGKILL'));
  await new Promise((ready) => redis.stdout.on('data', (text) => String(text).includes('Ready to accept') && ready()));
  const keys = JSON.parse(readFileSync(released('files/redis.json'), 'utf8'));
  execFileSync(findProgram('redis-cli'), ['-p', port, 'mset', ...Object.entries(keys).flat()]);

  const post = await serve(project().cwd, '--redis', `redis://127.0.0.1:${port}`);
  const [previous] = /resp_\w+/.exec(Object.keys(keys).join());
  const response = await post('/v1/responses', { model: 'big', input: 'Go on.', previous_response_id: previous });
  expect((await response.json()).output[0].content[0].text).toBe('3');
});
