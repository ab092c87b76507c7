import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '@daa/test-support';
import { readTasks } from '../src/record/index.ts';

function read(content) {
  const path = join(scratchFolder(), 'tasks.csv');
  writeFileSync(path, content);
  return readTasks(path);
}

const clean = [
  { id: 'row-1', messages: [{ role: 'user', content: 'Add 2, and\n3' }], expected: '5' },
  { id: 'row-2', messages: [{ role: 'user', content: 'Say "hi"' }] },
];

test.each([
  'prompt,expected\n"Add 2, and\n3",5\n"Say ""hi""",\n',
  '\uFEFFPrompt;EXPECTED\r\n"Add 2, and\r\n3";5\r\n;\r\n\r\nSay "hi";\r\n',
  'Our tasks,,\n\n Answer , Question ,\n5, "Add 2, and\n3",\n,"Say ""hi""",\n',
  'sep=\t\nprompt\texpected\n"Add 2, and\n3"\t5\nprompt\texpected\nSay "hi"',
])('a table reads the same however it was saved (%#)', async (content) => {
  expect(await read(content)).toEqual(clean);
});

test.each([
  ['text,expected\na,b', /no column is named "prompt"/],
  ['Title\nprompt,expected\nAdd 2, and 3,5', /line 3: has more cells than the header/],
  ['question,input\na,b', /either "question" or "input"/],
  ['prompt,expected\n,5', /line 2: prompt: is empty/],
  ['prompt,expected\n"never closed,5', /tasks.csv: .*Quote/],
])('an ambiguous or broken table names the cause (%#)', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('any quoted prompt comes back as written', async () => {
  const prompt = fc.string({ unit: fc.constantFrom(...'ab ,;"|\t\né') }).map((text) => `x${text}y`);
  await fc.assert(
    fc.asyncProperty(prompt, fc.constantFrom(',', ';', '\t'), async (text, separator) => {
      const [task] = await read(`prompt${separator}expected\n"${text.replaceAll('"', '""')}"${separator}1\n`);
      expect(task.messages[0].content).toBe(text);
    }),
    { seed: 1, numRuns: 60 },
  );
});
