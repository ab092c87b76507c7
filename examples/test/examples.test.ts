import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkTask } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import sums from '../custom-benchmark.ts';

const example = (name) => join(import.meta.dirname, '..', name);
const run = (name) => execFileSync(process.execPath, ['--conditions=@daa/source', example(name)], { encoding: 'utf8' });
const config = ['--config', example('custom-encoder/daa.config.ts')];

test('the verifier overrules cheap models that agree on a wrong answer', () => {
  expect(run('custom-verifier.ts')).toMatch(/^83 and 97\n.*big \(retry\)/);
});

test('the AI SDK agent calls its tool and reports the result', () => {
  expect(run('ai-sdk-agent.ts')).toMatch(/412 bolts\n$/);
});

test('the custom benchmark conforms, and runs', async () => {
  await checkTask(sums);
  const { stdout } = await runDaa(['bench', example('custom-benchmark.ts'), ...config, '--json'], {
    cwd: scratchFolder(),
  });
  expect(JSON.parse(stdout)).toMatchObject({ tasks: 20, accuracy: 1 });
});

test('the custom encoder conforms, is pinned by training, and serves', async () => {
  expect(run('custom-encoder/check.ts')).toMatch(/conforms/);
  const cwd = scratchFolder();
  await runDaa(['demo', '--questions', '1500', '--save', 'demo.jsonl'], { cwd });
  await runDaa(['train', 'demo.jsonl', '--premium', 'premium', '--out', 'policy.json', ...config], { cwd });
  expect(JSON.parse(readFileSync(join(cwd, 'policy.json'), 'utf8')).pins.encoder).toMatch(/^keywords:/);
  expect((await runDaa(['eval', 'demo.jsonl', '--policy', 'policy.json'], { cwd })).stderr).toMatch(
    /needs the encoder "keywords:/,
  );

  const gateway = spawnDaa(['serve', '--port', '0', '--policy', 'policy.json', ...config, '--json'], { cwd });
  onTestFinished(() => gateway.kill());
  const { url, mode } = JSON.parse(String(await once(gateway.stdout, 'data')));
  expect(mode).toBe('policy');
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      model: 'daa',
      messages: [{ role: 'user', content: 'A depot holds 40 crates and receives 2 more. How many has it now?' }],
    }),
  });
  expect((await response.json()).choices[0].message.content).toBe('The answer is 42.');
});
