import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { startVendorServer } from '@daa/test-support/vendors';

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const request = (number) => ({
  custom_id: `r${number}`,
  url: '/v1/chat/completions',
  body: { model: 'big', messages: [{ role: 'user', content: `Double ${number}.` }], temperature: 0.25, max_tokens: 30 },
});
const result = (number) => ({
  custom_id: `r${number}`,
  response: {
    status_code: 200,
    body: {
      model: 'big-2026-01-01',
      choices: [{ message: { role: 'assistant', content: `${2 * number}` } }],
      usage: { prompt_tokens: 30, completion_tokens: 2 },
    },
  },
});

async function project(count) {
  const server = await startVendorServer(({ body }) => `${2 * /\d+/.exec(body.messages.at(-1).content)}`);
  onTestFinished(() => server.close());
  const model = (name, rate) => ({
    provider: 'openai-compatible',
    model: name,
    baseUrl: server.url,
    price: { input: rate, output: rate },
  });
  const cwd = scratchFolder();
  const numbers = Array.from({ length: count }, (_, index) => index);
  mkdirSync(join(cwd, 'logs'));
  writeFileSync(
    join(cwd, 'daa.config.json'),
    JSON.stringify({ premium: 'big', models: { big: model('big', 10), small: model('small', 1) } }),
  );
  writeFileSync(join(cwd, 'logs/input.jsonl'), lines(numbers.map(request)));
  writeFileSync(join(cwd, 'logs/output.jsonl'), lines(numbers.toReversed().map(result)));
  return { cwd, calls: server.calls, daa: (...args) => runDaa(args, { cwd }) };
}

test('a batch becomes a recording with no premium call bought again, and is not imported over', async () => {
  const { cwd, calls, daa } = await project(6);
  const imported = await daa('import', 'logs/input.jsonl', 'logs/output.jsonl', '--out', 'r.jsonl', '--json');
  expect(JSON.parse(imported.stdout)).toMatchObject({ questions: 6, answers: { big: 6 }, skipped: [] });
  expect((await daa('record', 'r.jsonl', '--out', 'r.jsonl')).status).toBe(0);
  expect(calls.map(({ model, body }) => [model, body.temperature, body.max_tokens])).toEqual(
    Array(6).fill(['small', 0.25, 30]),
  );
  expect((await readRecording(join(cwd, 'r.jsonl')))[5].answers).toMatchObject({
    big: { text: '10' },
    small: { correct: true },
  });

  const before = readFileSync(join(cwd, 'r.jsonl'));
  expect((await daa('import', 'logs', '--out', 'r.jsonl')).stderr).toMatch(/holds answers that this import does not/);
  expect(readFileSync(join(cwd, 'r.jsonl'))).toEqual(before);
});

test('record sends what its templates make', async () => {
  const { cwd, calls, daa } = await project(0);
  writeFileSync(join(cwd, 'tasks.csv'), 'Number,Unit,Answer\n4,cm,8');
  await daa('record', 'tasks.csv', '--out', 'r.jsonl', '--prompt', 'Double {{Number}}', '--system', 'In {{Unit}}');
  expect(calls[0].body.messages.map(({ content }) => content)).toEqual(['In cm', 'Double 4']);
});

test('assess stops at its budget, and resumes on the same sample after the logs have grown', async () => {
  const { cwd, calls, daa } = await project(100);
  const stopped = await daa('assess', 'logs', '--sample', '60', '--budget', '0.0004');
  expect(stopped.stderr).toMatch(/a random sample of 60 questions[^]*raise --budget/);
  expect(calls.length).toBeGreaterThan(0);

  appendFileSync(join(cwd, 'logs/input.jsonl'), lines(Array.from({ length: 100 }, (_, index) => request(100 + index))));
  const { stdout, stderr } = await daa('assess', 'logs', '--sample', '60', '--json');
  expect(stderr).toMatch(/The logs have changed/);
  expect(calls.map(({ model }) => model)).toEqual(Array(60).fill('small'));
  const { premium, methods } = JSON.parse(stdout);
  expect(methods.daa.points.at(-1).costUsd).toBeLessThan(premium.costUsd / 2);
  expect(existsSync(join(cwd, 'daa-assessment/report.html'))).toBe(true);
});
