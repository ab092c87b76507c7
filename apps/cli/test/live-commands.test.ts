import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lookUpPrice } from '@daa/providers';
import { readRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { startVendorServer } from '@daa/test-support/vendors';
import { loadConfig } from '../src/config/load.ts';

async function project(script, changes = {}) {
  const server = await startVendorServer(script);
  onTestFinished(() => server.close());
  const model = (name, rate) => ({
    provider: 'openai-compatible',
    model: name,
    baseUrl: `${server.url}/v1`,
    price: { input: rate, output: rate },
    maxRetries: 0,
  });
  const config = {
    premium: 'big',
    models: { a: model('a', 0.1), b: model('b', 0.2), big: model('big', 10) },
    ...changes,
  };
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'daa.config.json'), `\uFEFF${JSON.stringify(config)}`);
  return { server, cwd };
}

test('run accepts agreement, escalates dissent, and bills every call', async () => {
  const usage = { input: 990, output: 10 };
  const { cwd } = await project(({ model, body }) => ({
    text: JSON.stringify(body).includes('hard') ? `${model.charCodeAt(0) * model.length}` : '4',
    usage,
  }));
  const easy = JSON.parse((await runDaa(['run', 'What is 2 + 2?', '--json'], { cwd })).stdout);
  expect(easy).toMatchObject({ text: '4', toolCalls: [] });
  expect(easy.called.slice(0, 2)).toEqual(['a', 'b']);
  const hard = JSON.parse((await runDaa(['run', 'A hard one', '--json'], { cwd })).stdout);
  expect(hard).toMatchObject({ text: '294', called: ['a', 'b', 'big'], chosen: 'big' });
  expect(hard.costUsd).toBeCloseTo(0.0103, 9);
});

test('a fall-back answers when the premium model is down, and is no economy model', async () => {
  const script = ({ model }) => (model === 'big' ? { status: 500 } : `Said by ${model}`);
  const { cwd } = await project(script, { fallbacks: ['b'] });
  expect(JSON.parse((await runDaa(['run', 'Hi', '--json'], { cwd })).stdout)).toMatchObject({ chosen: 'b' });
  const { options } = await loadConfig(join(cwd, 'daa.config.json'));
  expect(options.economy.map(({ name }) => name)).toEqual(['a']);
});

test('a strategy and a log in the configuration take effect, and the log holds no text', async () => {
  const { cwd } = await project(({ model }) => (model === 'big' ? 'CONFIRM 1' : 'Lisbon'), {
    strategy: 'hybrid',
    log: 'logs/daa.jsonl',
  });
  expect((await runDaa(['run', 'The capital of Portugal?'], { cwd })).stdout).toBe('Lisbon\n');
  const log = readFileSync(join(cwd, 'logs/daa.jsonl'), 'utf8');
  expect(JSON.parse(log).calls.at(-1)).toMatchObject({ model: 'big', purpose: 'hybrid' });
  expect(log).not.toMatch(/Lisbon|Portugal/);
});

test('doctor fails on the model that is down and on a missing policy, and says why', async () => {
  const { cwd } = await project(({ model }) => (model === 'b' ? { status: 404, error: 'no such model' } : 'OK'), {
    policy: 'none.json',
  });
  const { status, stdout } = await runDaa(['doctor', '--json'], { cwd });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).checks.filter((check) => check.status !== 'ok')).toMatchObject([
    { subject: 'b', check: 'call', detail: expect.stringContaining('no such model') },
    { subject: 'policy', detail: expect.stringContaining('none.json: no such file') },
  ]);
});

test('init names priced models of the vendors that have keys, writes no key, and replaces nothing', async () => {
  const cwd = scratchFolder();
  const env = { OPENAI_API_KEY: 'secret-1', ANTHROPIC_API_KEY: 'secret-2', GEMINI_API_KEY: 'secret-3' };
  expect((await runDaa(['init'], { cwd, env: {} })).stderr).toMatch(/Found no key/);
  expect((await runDaa(['init'], { cwd, env })).status).toBe(0);
  const written = readFileSync(join(cwd, 'daa.config.json'), 'utf8');
  expect(written).not.toMatch(/secret/);
  const models = Object.values(JSON.parse(written).models);
  expect(models).toHaveLength(4);
  for (const { provider, model } of models) expect(lookUpPrice(provider, model)?.output).toBeGreaterThan(0);
  expect((await runDaa(['init'], { cwd, env })).stderr).toMatch(/already exists/);
});

test('record resumes after SIGKILL, and buys no finished answer again', async () => {
  const stuck = Promise.withResolvers();
  const { server, cwd } = await project(() => {
    if (server.calls.length !== 14) return '4';
    stuck.resolve();
    return { fault: 'hang' };
  });
  writeFileSync(
    join(cwd, 'tasks.csv'),
    `prompt,expected\n${Array.from({ length: 10 }, (_, index) => `Question ${index},4`).join('\n')}`,
  );
  const args = ['record', 'tasks.csv', '--out', 'out.jsonl.gz', '--concurrency', '1', '--json'];
  const child = spawnDaa(args, { cwd });
  await stuck.promise;
  child.kill('SIGKILL');
  await once(child, 'close');

  const { status, stderr } = await runDaa(args, { cwd });
  expect(stderr).toMatch(/Estimated cost/);
  expect(status).toBe(0);
  expect(server.calls.filter((call) => call.outcome === 'completed')).toHaveLength(30);
  const answers = (await readRecording(join(cwd, 'out.jsonl.gz'))).flatMap((question) =>
    Object.values(question.answers),
  );
  expect(answers.filter((answer) => answer.correct)).toHaveLength(30);
});

test.each([
  [{ premium: 'huge' }, /premium: "huge" is not one of the models \("a", "b", "big"\)/],
  [{ polcy: 'x' }, /Unrecognized key: "polcy"/],
  [{ models: { big: { provider: 'azure', model: 'x' } } }, /models.big: provider: .*openai-compatible/],
  [{ models: { big: { provider: 'openai-compatible', model: 'x' } } }, /models.big: baseUrl: is missing/],
  [{ models: { big: { provider: 'openai', model: 'x', apiKey: 'secret' } } }, /apiKey: keys come from the environment/],
  [{ budget: { totalUsd: '5' } }, /budget.totalUsd: expected number/],
  [{ verifier: 'magic' }, /verifier: expected "judge"/],
])('a malformed configuration names its field and cause (%#)', async (changes, message) => {
  const { cwd } = await project(() => '', changes);
  await expect(loadConfig(join(cwd, 'daa.config.json'))).rejects.toThrow(message);
});
