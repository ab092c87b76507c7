import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import { createRandom } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { dataPath, hasData, scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { describe, expect, it } from 'vitest';

async function folderWithRecording() {
  const cwd = scratchFolder();
  const answer = (text, costUsd) => ({ text, inputTokens: 5, outputTokens: 1, costUsd });
  const questions = Array.from({ length: 40 }, (_, index) => ({
    id: `q${index}`,
    prompt: `Double ${index}.`,
    answers: { big: answer(`${2 * index}`, 0.01), small: answer(`${2 * index}`, 0.001) },
  }));
  await writeJsonLines(join(cwd, 'recording.jsonl'), questions);
  return cwd;
}

describe('daa train and daa eval', () => {
  it('explain a premium-only policy, and replay it', async () => {
    const cwd = await folderWithRecording();
    const trained = await runDaa(['train', 'recording.jsonl', '--premium', 'big', '--out', 'policy.json'], { cwd });
    expect(trained.stdout).toMatch(/No saving could be shown.*About \d+ more questions/);
    expect(trained.stdout).toContain('graded by agreement with big');
    const replayed = await runDaa(['eval', 'recording.jsonl', '--policy', 'policy.json', '--json'], { cwd });
    const { accuracy, costUsd, premium, rows } = JSON.parse(replayed.stdout);
    expect([accuracy, costUsd]).toEqual([premium.accuracy, premium.costUsd]);
    expect(rows[3]).toMatchObject({ id: 'q3', called: ['big'], chosen: 'big' });
  });

  it('compare methods, and write the report', async () => {
    const cwd = await folderWithRecording();
    const { stdout } = await runDaa(['eval', 'recording.jsonl', '--premium', 'big', '--folds', '2', '--json'], { cwd });
    const { methods } = JSON.parse(stdout);
    for (const name of ['daa', 'singleModel', 'agreementCascade', 'promptRouter', 'paperTeam']) {
      expect(methods[name].points.at(-1)).toMatchObject({ accuracy: 1, costUsd: expect.closeTo(0.001, 6) });
    }
    expect(readFileSync(join(cwd, 'daa-report.html'), 'utf8')).toContain('graded by agreement with big');
  });

  it.each([
    [['train', 'recording.jsonl', '--premium', 'big', '--out', './recording.jsonl'], 'is also an input'],
    [['train', 'recording.jsonl', '--premium', 'huge', '--out', 'policy.json'], '"huge"'],
    [['eval', 'recording.jsonl'], '--policy FILE'],
  ])('refuse %j', async (args, message) => {
    const cwd = await folderWithRecording();
    expect(await runDaa(args, { cwd })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
    expect(existsSync(join(cwd, 'policy.json'))).toBe(false);
  });

  it.skipIf(!hasData)('come within 2 points of premium on GSM8K, at no more than 35% of its cost', async () => {
    const cwd = scratchFolder();
    const questions = createRandom(7).shuffle(await readRecording(dataPath('recordings', 'gsm8k.jsonl.gz')));
    await writeJsonLines(join(cwd, 'train.jsonl'), questions.slice(0, 923));
    await writeJsonLines(join(cwd, 'test.jsonl'), questions.slice(923));
    await runDaa(['train', 'train.jsonl', '--premium', 'claude-3-5-sonnet-20241022', '--out', 'policy.json'], { cwd });
    const { stdout } = await runDaa(['eval', 'test.jsonl', '--policy', 'policy.json', '--json'], { cwd });
    const { accuracy, costUsd, premium } = JSON.parse(stdout);
    expect(premium.accuracy - accuracy).toBeLessThanOrEqual(0.02);
    expect(costUsd / premium.costUsd).toBeLessThanOrEqual(0.35);
  });
});
