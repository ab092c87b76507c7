import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '@daa/router';
import { readRecording } from '@daa/spec/files';
import { evaluatePolicy } from '@daa/training';

const stored = (name) => join(import.meta.dirname, 'stored', name);

// The files are from `daa demo --save` and `daa train`. Never make them again: they stand for what users have stored.
test('a version 1 policy still opens, and decides as it did', async () => {
  const policy = await loadPolicy(stored('policy-v1.json.gz'));
  const { rows } = await evaluatePolicy(await readRecording(stored('recording.jsonl.gz')), { policy });
  const decisions = rows.map(({ id, called, chosen }) => `${id}: ${called.join(' ')} -> ${chosen}\n`);
  await expect(decisions.join('')).toMatchFileSnapshot(stored('decisions-v1.txt'));
});
