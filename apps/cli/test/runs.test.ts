import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { simulatedTasks } from '@daa/test-support/runs';
import { readRunRecording } from '@daa/spec/files';
import { expect, test } from 'vitest';
import { sweBenchRecording } from '../src/data/swe-bench.ts';

test('trains on whole runs saved with a BOM and CRLF, and replays the policy', async () => {
  const cwd = scratchFolder();
  const lines = simulatedTasks(60).map((task) => JSON.stringify(task));
  writeFileSync(join(cwd, 'runs.jsonl'), `\uFEFF${lines.join('\r\n\r\n')}`);
  const flags = ['--premium', 'big', '--check-misses', '0', '--uncertified', '--out', 'policy.json', '--json'];
  expect(JSON.parse((await runDaa(['train', 'runs.jsonl', ...flags], { cwd })).stdout).status).toBe('uncertified');
  const result = JSON.parse(
    (await runDaa(['eval', 'runs.jsonl', '--policy', 'policy.json', '--json'], { cwd })).stdout,
  );
  expect(result).toMatchObject({ check: { simulated: true, misses: 0 }, seenInTraining: 60 });
  expect(result.rows[0]).toEqual({
    id: 'task-0',
    called: expect.arrayContaining(['tiny']),
    chosen: expect.any(String),
  });
  expect(result.costUsd).toBeLessThan(result.premium.costUsd);
});

test('names the field of a run that is wrong', async () => {
  const path = join(scratchFolder(), 'runs.jsonl');
  writeFileSync(path, JSON.stringify({ prompt: 'Mend it.', runs: { big: [{ success: true }] } }));
  await expect(readRunRecording(path)).rejects.toThrow('line 1: runs["big"]: [0].costUsd: is missing');
});

test("converts SWE-bench's results, and takes no missing cost for zero", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'results/m/instance_results'), { recursive: true });
  const results = {
    'a__b-1': { cost: 3, resolved: true },
    'a__b-2': { cost: null, resolved: null },
    'a__b-3': { cost: 0, resolved: false },
  };
  writeFileSync(join(folder, 'results/m/instance_results/swe-bench.json'), JSON.stringify(results));
  expect(await sweBenchRecording(folder, ['m'])).toMatchObject(
    [true, false, false].map((success) => ({ tags: ['a/b'], runs: { m: [{ success, costUsd: 3 }] } })),
  );
});
