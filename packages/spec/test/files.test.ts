import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeJsonLines } from '@daa/io';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';

const answer = { text: 'Zwölf', correct: true, inputTokens: 3, outputTokens: 1, costUsd: 0.01 };
const row = (id, changes = {}) => JSON.stringify({ id, prompt: 'How many?', answers: { small: answer }, ...changes });

function saved(content, name = 'recording.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

test('a byte order mark, CRLF, blank lines, nulls and gzip change nothing', async () => {
  const clean = await readRecording(saved(`${row('a')}\n${row('b')}\n`));
  expect(clean.map((question) => question.answers.small)).toEqual([answer, answer]);
  const messy = `\uFEFF${row('a', { tags: null })}\r\n\r\n  \r\n${row('b', { expected: null })}`;
  expect(await readRecording(saved(messy))).toEqual(clean);
  expect(await readRecording(saved(gzipSync(messy), 'recording.jsonl.gz'))).toEqual(clean);
});

test('lone carriage returns, quoted numbers and capitalised roles change nothing', async () => {
  const clean = await readRecording(saved(`${row('a')}\n${row('b')}`));
  const quoted = row('a', { answers: { small: { ...answer, costUsd: '0.01' } } });
  const capitalised = row('b', { prompt: undefined, messages: [{ role: 'User', content: 'How many?' }] });
  expect(await readRecording(saved(`${quoted}\r${capitalised}\r`))).toEqual(clean);
});

test.each([
  [`[\n${row('a')}\n]`, /line 1: expected JSON Lines/],
  [`${row('a')}\n{"id":`, /line 2: not valid JSON/],
  [`${row('a')}\n\n${row('a')}`, /line 3: id: "a" is already used on line 1/],
  [
    row('a', { answers: { small: { ...answer, costUsd: undefined } } }),
    /line 1: answers\["small"\]: costUsd: is missing/,
  ],
  [row('a', { answers: undefined }), /answers: .*daa record/],
  [row('a', { prompt: undefined }), /needs "prompt" or "messages"/],
  [
    row('a', { prompt: undefined, messages: [{ role: 'user', content: [{ type: 'text' }] }] }),
    /messages\[0\].content\[0\].text/,
  ],
  ['\n', /holds no questions/],
  [Buffer.from(row('a'), 'latin1'), /not UTF-8/],
])('a malformed recording names its place and cause (%#)', async (content, message) => {
  const path = saved(content);
  await expect(readRecording(path)).rejects.toThrow(message);
  await expect(readRecording(path)).rejects.toThrow(path);
});

test('a syntax error does not quote the text around it', async () => {
  const error = await readRecording(saved('{"prompt": "a long private prompt", "key": sk-secret-0123456789}')).catch(
    (thrown) => thrown,
  );
  expect(error.message).toMatch(/not valid JSON/);
  expect(error.message).not.toMatch(/secret/);
});

test('any model name survives a round trip, and no temporary file stays', async () => {
  const folder = scratchFolder();
  const names = ['__proto__', 'constructor', 'a/b:c d'];
  const answers = Object.fromEntries(names.map((name) => [name, answer]));
  await writeJsonLines(join(folder, 'out.jsonl.gz'), [{ id: 'a', prompt: 'x', answers }]);
  expect(Object.keys((await readRecording(join(folder, 'out.jsonl.gz')))[0].answers)).toEqual(names);
  expect(readdirSync(folder)).toEqual(['out.jsonl.gz']);
});

test('any JSON in any field is read or refused with an input error', async () => {
  const path = saved('');
  const fields = fc.constantFrom('id', 'prompt', 'messages', 'tools', 'tags', 'answers', 'toolChoice');
  await fc.assert(
    fc.asyncProperty(fields, fc.jsonValue(), async (field, value) => {
      writeFileSync(path, row('a', { [field]: value }));
      await readRecording(path).then(
        (questions) => expect(questions).toHaveLength(1),
        (error) => expect(error).toBeInstanceOf(InputError),
      );
    }),
    { seed: 1, numRuns: 200 },
  );
});
