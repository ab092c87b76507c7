import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Journal, withLock, writeAtomically, writeJsonLines } from '../src/index.ts';

const scratch = (name) => join(scratchFolder(), name);
const journalAt = (path) => new Journal(path, { kind: 'a test log', firstKey: 'id' });
const entriesAt = (path) => Array.fromAsync(journalAt(path).read(z.unknown()));

test('a journal that is cut at any byte keeps its whole lines, and can be added to', async () => {
  const path = scratch('log.jsonl');
  const entries = [{ id: 'zwölf' }, { id: '十二' }];
  const lines = entries.map((entry) => Buffer.from(`${JSON.stringify(entry)}\n`));
  const bytes = Buffer.concat(lines);
  for (let length = 0; length <= bytes.length; length++) {
    writeFileSync(path, bytes.subarray(0, length));
    const whole = entries.slice(0, Number(length >= lines[0].length - 1) + Number(length >= bytes.length - 1));
    expect(await entriesAt(path)).toEqual(whole);
    expect(statSync(path).size).toBe(length);
    journalAt(path).append({ id: 'next' });
    expect(await entriesAt(path)).toEqual([...whole, { id: 'next' }]);
  }
});

test("a journal leaves someone else's file alone", () => {
  const path = scratch('notes.txt');
  writeFileSync(path, 'my notes');
  expect(() => journalAt(path).append({ id: 'a' })).toThrow(`${path}: is not a test log`);
  expect(readFileSync(path, 'utf8')).toBe('my notes');
});

test('a write that fails half way leaves the old file, and nothing else', async () => {
  const path = scratch('rows.jsonl');
  await writeAtomically(path, 'old');
  function* rows() {
    yield { id: 'a' };
    throw new Error('no more');
  }
  await expect(writeJsonLines(path, rows())).rejects.toThrow('no more');
  expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['old', ['rows.jsonl']]);
});

test.skipIf(process.platform === 'win32')('files and new folders are for their owner alone', async () => {
  const [replaced, journal] = [scratch('policy.json'), scratch('new/log.jsonl')];
  writeFileSync(replaced, '', { mode: 0o644 });
  await writeAtomically(replaced, '{}');
  journalAt(journal).open();
  expect([replaced, journal, dirname(journal)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0]);
});

test('a lock keeps others out until its holder ends, even by a kill', async () => {
  const path = scratch('recording.jsonl');
  const program = `
    const { withLock } = await import(${JSON.stringify(new URL('../src/index.ts', import.meta.url))});
    await withLock(process.argv[1], async () => {
      await withLock(process.argv[1], async () => {}).catch((error) => console.log(error.message));
      await new Promise(() => setInterval(() => {}, 1000));
    });`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', program, path]);
  try {
    expect(String(await once(holder.stdout, 'data'))).toContain('another run is writing it');
    await expect(withLock(path, async () => 'mine')).rejects.toThrow(`${path}: another run is writing it`);
  } finally {
    holder.kill('SIGKILL');
  }
  await once(holder, 'exit');
  writeFileSync(`${path}.0123abcd.tmp`, 'half written');
  expect(await withLock(path, async () => 'mine')).toBe('mine');
  if (process.platform !== 'win32') expect(readdirSync(dirname(path))).toEqual([]);
});
