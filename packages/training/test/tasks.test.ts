import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTasks } from '../src/import/index.ts';
import { pool, saved } from './pool.ts';

const read = (content, options = {}, name = 'tasks.csv') => readTasks(saved(content, name), options);
const given = (name, options = {}) => readTasks(join(import.meta.dirname, 'task-files', name), { pool, ...options });
const user = (content) => ({ role: 'user', content });

const clean = [
  { id: 'row-1', messages: [{ role: 'user', content: 'Add 2, and\n3' }], expected: '5' },
  { id: 'row-2', messages: [{ role: 'user', content: 'Say "hi"' }] },
];

test.each([
  'prompt,expected\n"Add 2, and\n3",5\n"Say ""hi""",\n',
  '\uFEFFPrompt;EXPECTED\r\n"Add 2, and\r\n3";5\r\n;\r\n\r\nSay "hi";\r\n',
  'Our tasks,,\n\n Answer , Question ,\n5, "Add 2, and\n3",\n,"Say ""hi""",\n',
  'sep=\t\nprompt\texpected\n"Add 2, and\n3"\t5\nprompt\texpected\nSay "hi"',
  Buffer.from('\uFEFFprompt\texpected\r\n"Add 2, and\n3"\t5\r\nSay "hi"', 'utf16le'),
  'Input,Output\nprompt,expected\n"Add 2, and\n3",5\nSay "hi"\nTotal,5',
])('a table reads the same however it was saved (%#)', async (content) => {
  expect(await read(content)).toEqual(clean);
});

test.each([
  ['text,expected\na,b', /no column is named "prompt"/],
  ['Title\nprompt,expected\nAdd 2, and 3,5', /line 3: has more cells than the header/],
  ['question,input\na,b', /either "question" or "input"/],
  ['prompt,Prompt\na,b', /two columns are named/],
  ['id,prompt\n1,a\n1,b', /line 3: id: "1" is already used at .*line 2/],
  ['prompt,max tokens\na,"1,000"', /line 2: max_tokens/],
  ['prompt,answer\nIs it {{answer}}?,yes', /\{\{answer\}\} is not filled/],
  ['prompt\nSort {{ticket}}', /line 2: prompt: \{\{ticket\}\} is not filled/],
  [Buffer.from('prompt\n\xcf\xf0\xe8\xe2\xe5\xf2', 'latin1'), /save it as UTF-8/],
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

test('a workbook and a Windows-1252 table read as a clean one does', async () => {
  const rows = await read(
    'id,prompt,expected\nT1,Which category: Paket verspätet A10001,shipping\nT2,Which category: charged twice A10002,billing',
  );
  expect(await given('tasks.xlsx')).toEqual(rows);
  expect(await given('cp1252.csv')).toEqual(rows.slice(0, 1));
  expect((await read(Buffer.from('prompt\n\x935 \x80\x94', 'latin1')))[0].messages).toEqual([user('“5 €”')]);
});

test('JSON Lines, an array, indented objects and YAML give the same tasks', async () => {
  const rows = [{ prompt: 'One', expected: 1 }, { prompt: 'Two' }];
  const tasks = [
    { id: 'line-1', messages: [user('One')], expected: 1 },
    { id: 'line-2', messages: [user('Two')] },
  ];
  expect(await read(rows, {}, 'tasks.jsonl')).toEqual(tasks);
  expect(await read(JSON.stringify(rows, null, 2), {}, 'tasks.json')).toEqual(tasks);
  expect(await read(rows.map((row) => JSON.stringify(row, null, 2)).join('\n'), {}, 'tasks.jsonl')).toEqual(tasks);
  expect(await read('- prompt: One\n  expected: 1\n- prompt: Two', {}, 'tasks.yaml')).toEqual(tasks);
  expect(await read(JSON.stringify([rows[0], 'Two']), {}, 'tasks.json')).toEqual(tasks);
  await expect(read('[{"prompt": "One"}, {"prompt"', {}, 'tasks.json')).rejects.toThrow(/item 2: not valid JSON/);
});

test('every field of a task is used, or is named', async () => {
  expect(await given('dropped-fields.jsonl')).toEqual([
    {
      id: 'line-1',
      messages: [{ role: 'system', content: 'Reply with the category only.' }, user('Parcel late A10001')],
      expected: 'shipping',
      responseFormat: {},
      temperature: 0,
      maxOutputTokens: 20,
    },
  ]);
  const [notes, schema] = [[], { type: 'object' }];
  const format = { type: 'json_schema', json_schema: { name: 'n', schema } };
  const tools = [{ type: 'function', function: { name: 'f' } }];
  const rows = [
    {
      prompt: 'a',
      label: 0,
      stop: '\n',
      tools,
      tool_choice: tools[0],
      response_format: format,
      top_p: 0.5,
      owner: 'x',
    },
    { prompt: 'b', tools, toolChoice: { name: 'f' }, responseFormat: format, expected: false },
  ];
  const settings = { toolChoice: { name: 'f' }, responseFormat: { name: 'n', schema }, tools };
  expect(await read(rows, { onNote: (note) => notes.push(note) }, 'tasks.jsonl')).toMatchObject([
    { ...settings, expected: 0, stop: ['\n'], topP: 0.5 },
    { ...settings, expected: false },
  ]);
  expect(notes).toEqual([expect.stringMatching(/^Not used: owner\./)]);
});

test.each(['answer-leaked.jsonl', 'langfuse.csv'])(
  '%s gives messages, and keeps the answer from the models',
  async (name) => {
    const [task] = await given(name);
    expect(task.messages.map(({ role }) => role)).toEqual(['system', 'user']);
    expect(task.messages[1].content).toMatch(/^Subject: I want my money back\nPlan: pro/);
    expect(task.answers.big.text).toBe('refund');
  },
);

test('a placeholder in a cell is filled from its column', async () => {
  expect((await given('template-not-filled.csv'))[0].messages).toEqual([
    user('Classify the category of: parcel is late A10001'),
  ]);
  expect((await read('prompt,text\nSort {text} in {x},a'))[0].messages).toEqual([user('Sort a in {x}')]);
  const row = { messages: [user('{{text}} {conversation} {{x}}')], text: 'a', conversation: 'c' };
  expect((await read([row], {}, 'tasks.jsonl'))[0].messages).toEqual([user('a {conversation} {{x}}')]);
});

test('templates draw on any columns, once, and refuse a missing one by name', async () => {
  const table = 'Our tickets\nTicket text;Temperature;Team;Label\nuse {{Team}} $& here;31;Ops;x';
  const options = { prompt: '{{ ticket_text }} at {{Temperature}}', system: 'You are in {{Team}}' };
  expect(await read(table, options)).toEqual([
    {
      id: 'row-1',
      messages: [{ role: 'system', content: 'You are in Ops' }, user('use {{Team}} $& here at 31')],
      expected: 'x',
    },
  ]);
  await expect(read(table, { prompt: '{{Team}} {{Body}}' })).rejects.toThrow(
    /line 3: --prompt: \{\{Body\}\} is not filled/,
  );
  await expect(read(table, { prompt: 'Team' })).rejects.toThrow(/names no column/);
});

test("promptfoo's tests need their prompt, and `equals` gives the label", async () => {
  const prompt = '{{context}}\n{{question}}';
  const task = { messages: [user('Laptops: 30 days\nWhat is the return window?')], expected: '30 days' };
  expect(await given('promptfoo-tests.csv', { prompt })).toMatchObject([task]);
  await expect(given('promptfoo-tests.csv')).rejects.toThrow(/--prompt '\{\{context\}\} \{\{question\}\}'/);

  const notes = [];
  const tests = [
    {
      vars: { context: 'Laptops: 30 days', question: 'What is the return window?' },
      assert: [{ type: 'equals', value: '30 days' }, { type: 'latency' }],
    },
  ];
  const config = JSON.stringify({ prompts: [prompt], tests });
  expect(await read(config, { onNote: (note) => notes.push(note) }, 'promptfooconfig.yaml')).toMatchObject([task]);
  expect(notes.join()).toMatch(/Not used: the assertion latency/);
  expect((await read('question,__expected\na,contains: b'))[0]).not.toHaveProperty('expected');
});
