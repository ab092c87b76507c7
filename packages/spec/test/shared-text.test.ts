import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRecording, writeRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';

const system = { role: 'system', content: 'Follow the manual. '.repeat(60_000) };
const toolsNamed = (name) => [{ type: 'function', function: { name, description: 'Does it. '.repeat(300) } }];
const turn = (word) => ({ role: 'user', content: `Turn ${word}` });
const steps = (count) =>
  Array.from({ length: count }, (_, step) => ({
    id: `s${step}`,
    messages: [system, ...Array.from({ length: step + 1 }, (_, index) => turn(index))],
    answers: {},
  }));
const linesOf = (path) => readFileSync(path, 'utf8').trim().split('\n');

test('a small recording is plain, and a large one grows with its new text', async () => {
  const path = join(scratchFolder(), 'recording.jsonl');
  await writeRecording(path, steps(5));
  expect(linesOf(path).map((line) => JSON.parse(line))).toEqual(steps(5));
  await writeRecording(path, steps(200));
  expect(statSync(path).size).toBeLessThan(12e6);
  expect(await readRecording(path)).toEqual(steps(200));

  writeFileSync(path, linesOf(path).at(-1));
  await expect(readRecording(path)).rejects.toThrow('line 1: shares the messages of the question "s198"');
});

test('any mix of histories and tools reads back as it was written', async () => {
  const path = join(scratchFolder(), 'recording.jsonl');
  const row = fc.tuple(fc.boolean(), fc.array(fc.nat(1), { minLength: 1, maxLength: 4 }), fc.nat(2));
  const property = fc.asyncProperty(fc.array(row, { minLength: 40, maxLength: 60 }), async (rows) => {
    const mixed = rows.map(([hasSystem, words, tools], index) => ({
      id: `q${index}`,
      messages: [...(hasSystem ? [system] : []), ...words.map(turn)],
      ...(tools > 0 && { tools: toolsNamed(`tool${tools}`) }),
      answers: {},
    }));
    await writeRecording(path, [...steps(11), ...mixed]);
    expect((await readRecording(path)).slice(11)).toEqual(mixed);
  });
  await fc.assert(property, { seed: 1, numRuns: 4 });
});
