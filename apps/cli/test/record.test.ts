import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readRecording } from '@daa/spec/files';
import { repositoryRoot, scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { startVendorServer } from '@daa/test-support/vendors';
import { expect, onTestFinished, test } from 'vitest';

const QUESTIONS = 80;
const command = ['record', 'tasks.jsonl', '--out', 'out.jsonl', '--concurrency', '4'];

/** `script` gets the number of the call. By default, every answer is right. */
async function project(script = () => ({})) {
  let calls = 0;
  const server = await startVendorServer(async () => ({ text: 'yes', ...(await script(++calls)) }));
  onTestFinished(() => server.close());
  const cwd = scratchFolder();
  const big = { provider: 'openai-compatible', model: 'big', baseUrl: server.url, price: { input: 1, output: 10 } };
  writeFileSync(join(cwd, 'daa.config.json'), JSON.stringify({ premium: 'big', models: { big } }));
  const line = (_, index) => JSON.stringify({ prompt: `Is ${index} whole?`, expected: 'yes' });
  writeFileSync(join(cwd, 'tasks.jsonl'), Array.from({ length: QUESTIONS }, line).join('\n'));
  return { cwd, server };
}

async function expectCompletion({ cwd, server }) {
  const { status, stderr } = await runDaa(command, { cwd });
  expect(status, stderr).toBe(0);
  expect(await readRecording(join(cwd, 'out.jsonl'))).toHaveLength(QUESTIONS);
  expect(server.calls.length).toBeLessThanOrEqual(QUESTIONS + 4);
  expect(readdirSync(cwd).sort()).toEqual(['daa.config.json', 'out.jsonl', 'tasks.jsonl']);
  if (process.platform !== 'win32') expect(statSync(join(cwd, 'out.jsonl')).mode & 0o077).toBe(0);
}

test('a second recorder is refused, and a kill loses only the calls in flight', async () => {
  const busy = Promise.withResolvers();
  let isKilled = false;
  const job = await project((call) => (call > 40 && !isKilled ? new Promise(() => busy.resolve()) : {}));
  const first = spawnDaa(command, { cwd: job.cwd });
  onTestFinished(() => first.kill('SIGKILL'));
  await busy.promise;
  expect(await runDaa(command, { cwd: job.cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('another run'),
  });
  first.kill('SIGKILL');
  await once(first, 'exit');
  isKilled = true;
  await expectCompletion(job);
});

test.skipIf(process.platform === 'win32')('a journal that cannot grow stops the buying, and is named', async () => {
  const job = await project();
  const daa = [process.execPath, '--conditions=@daa/source', join(repositoryRoot, 'apps/cli/bin/daa.js'), ...command];
  const limited = spawn('sh', ['-c', 'ulimit -f 8; exec "$@"', 'sh', ...daa], { cwd: job.cwd });
  expect(await text(limited.stderr)).toContain('out.jsonl.journal: has reached the largest size');
  expect(job.server.calls.length).toBeLessThan(QUESTIONS / 2);
  await expectCompletion(job);
});

test('a script sees the first request and a measured estimate, and stops past it unless it has a budget', async () => {
  const job = await project((call) => ({ usage: { input: 10, output: call <= 20 ? 100 : 2000 } }));
  const { status, stderr } = await runDaa(command, { cwd: job.cwd });
  expect(stderr).toMatch(/user: Is 0 whole\?.*The rest should cost \$0\.07\d+ \(.*spend passed the estimate/s);
  expect([status, job.server.calls.length < 35]).toEqual([1, true]);
  expect((await runDaa([...command, '--budget', '5'], { cwd: job.cwd })).status).toBe(0);
});

test('a script stops when the grading looks broken, unless it trusts the grades', async () => {
  const job = await project(() => ({ text: 'no' }));
  expect(await runDaa(command, { cwd: job.cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('looks broken'),
  });
  expect((await runDaa(command, { cwd: job.cwd })).status).toBe(1);
  expect(job.server.calls).toHaveLength(20);
  expect((await runDaa([...command, '--trust-grades'], { cwd: job.cwd })).status).toBe(0);
});
