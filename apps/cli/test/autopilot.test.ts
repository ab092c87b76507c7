import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { startVendorServer } from '@daa/test-support/vendors';
import { expect, onTestFinished, test, vi } from 'vitest';
import { auditGrade } from '../src/config/grade.ts';

test("a gateway's audits outlast SIGKILL, and daa review grades them with one key", async () => {
  const vendor = await startVendorServer(({ model }) => ({ text: model === 'big' ? '43' : '42' }));
  onTestFinished(() => vendor.close());
  const cwd = scratchFolder();
  const entry = (model, rate) => [
    model,
    { provider: 'openai-compatible', model, baseUrl: vendor.url, price: { input: rate, output: rate } },
  ];
  const models = Object.fromEntries([entry('a', 0.1), entry('b', 0.2), entry('big', 10)]);
  const gateway = { audit: { sampleRate: 1, keepText: true } };
  writeFileSync(join(cwd, 'daa.config.json'), JSON.stringify({ premium: 'big', models, gateway }));
  const json = async (command) => JSON.parse((await runDaa([command, '--json'], { cwd })).stdout);

  const server = spawnDaa(['serve', '--port', '0', '--json'], { cwd });
  onTestFinished(() => server.kill('SIGKILL'));
  const { url } = JSON.parse(String(await once(server.stdout, 'data')));
  const body = JSON.stringify({ model: 'daa', messages: [{ role: 'user', content: 'Sum?\x1b[2J' }] });
  await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  await vi.waitFor(async () => expect((await json('review')).reviews).toHaveLength(1), { timeout: 60_000 });
  server.kill('SIGKILL');

  const review = spawnDaa(['review'], { cwd });
  let shown = '';
  review.stderr.on('data', (text) => (shown += text));
  review.stdin.write('xe');
  await once(review, 'close');
  expect(shown).toContain('  | user: Sum?\n');
  expect(await json('status')).toMatchObject({ steps: 1, disagreements: 1, ungraded: 0, estimatedLoss: 0 });
}, 120_000);

test('a grader that needs a label gives no grade to a live request', () => {
  const [answer, request] = [{ text: '42' }, { messages: [] }];
  expect(() => auditGrade(({ text }, { expected }) => text === expected)(answer, request)).toThrow(/"expected"/);
  expect(auditGrade(({ text }) => text === '42')(answer, request)).toBe(true);
});
