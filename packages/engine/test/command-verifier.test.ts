import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { commandVerifier } from '../src/index.ts';

const cwd = mkdtempSync(join(tmpdir(), 'daa-test-'));
const request = { messages: [{ role: 'user', content: 'Name a colour.' }] };
const verify = (command, text, { signal = new AbortController().signal, ...options } = {}) =>
  commandVerifier(command, { cwd, ...options }).verify({ answer: { text, toolCalls: [] }, request, signal });

test('the exit code decides, and the output is the critique', async () => {
  const command = 'grep -q red || { echo "not red" >&2; exit 1; }';
  expect(await verify(command, 'red')).toEqual({ error: 0 });
  expect(await verify(command, 'blue')).toEqual({ error: 1, critique: 'not red' });
});

test('the answer arrives as text, and is never run', async () => {
  const text = '$(touch ran); `touch ran` "é"\n';
  await verify('cat > answer', text);
  expect(readFileSync(join(cwd, 'answer'), 'utf8')).toBe(text);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('the command gets the request, and no key', async () => {
  vi.stubEnv('VENDOR_API_KEY', 'made-up');
  const command = 'grep -q colour "$DAA_REQUEST_FILE" && test -z "$VENDOR_API_KEY"';
  expect(await verify(command, 'x'.repeat(1e6))).toEqual({ error: 0 });
  vi.unstubAllEnvs();
});

test("the time limit fails the answer, and ends the command's children too", async () => {
  const verdict = await verify('(while :; do echo >> beats; sleep 0.02; done) & wait', '', { timeoutMs: 300 });
  expect(verdict).toEqual({ error: 1, critique: 'The check did not finish in 300 ms.' });
  const beats = readFileSync(join(cwd, 'beats'), 'utf8');
  await verify('sleep 0.2', '');
  expect(readFileSync(join(cwd, 'beats'), 'utf8')).toBe(beats);
});

test('a step that is cancelled gives no verdict', async () => {
  await expect(verify('sleep 60', '', { signal: AbortSignal.timeout(50) })).rejects.toThrow();
});
