import { expect, test } from 'vitest';
import { pool, serve } from './harness.ts';

test('keeps a named run in its arm, takes its outcome, and shows both arms', async () => {
  let lot = 0;
  const gateway = await serve({ ...pool(), gateway: { audit: { sampleRate: 0 } }, random: () => lot });
  const servedBy = async (run) =>
    (await gateway.ask('What is six times seven?', { headers: { 'x-daa-run': run } })).headers.get('x-daa-model');
  expect(await servedBy('first')).toBe('big');
  lot = 0.99;
  expect([await servedBy('first'), await servedBy('second')]).toEqual(['big', expect.stringMatching(/small|tiny/)]);

  expect((await gateway.post('/v1/outcomes', { run: 'first', success: true })).status).toBe(200);
  await gateway.post('/v1/outcomes', { run: 'second', success: false });
  const page = await (await fetch(`${gateway.url}/`)).text();
  expect(page).toMatch(/Whole runs on daa[^]*>0% \(0% to 79%\)[^]*premium model alone[^]*>100% \(21% to 100%\)/);

  const refused = await gateway.post('/v1/outcomes', { run: 'first', success: 'yes' });
  expect([refused.status, (await refused.json()).error.message]).toEqual([400, expect.stringContaining('success')]);
});
