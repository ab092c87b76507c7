import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '@daa/router';
import { readRecording } from '@daa/spec/files';
import { evaluatePolicy } from '@daa/training';

const stored = (name) => join(import.meta.dirname, 'stored', name);

// The files are from `daa demo --save` and `daa train`. Never make them again: they stand for what users have stored.
test('a version 1 policy migrates, and on plain answers decides as it did', async () => {
  const policy = await loadPolicy(stored('policy-v1.json.gz'));
  expect([policy.certificate, policy.ladder.start]).toEqual([undefined, 1]);
  const { rows, notes } = await evaluatePolicy(await readRecording(stored('recording.jsonl.gz')), { policy });
  expect(notes.join()).toMatch(/NOT CERTIFIED.*daa train/);
  const decisions = rows.map(({ id, called, chosen }) => `${id}: ${called.join(' ')} -> ${chosen}\n`);
  await expect(decisions.join('')).toMatchFileSnapshot(stored('decisions-v1.txt'));
});
