import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { textOf } from '@daa/spec';
import { readRecording, writeRecording } from '@daa/spec/files';
import { importLogs } from '../src/import/index.ts';
import { ConversationSample } from '../src/import/sample.ts';
import { model, pool, saved } from './pool.ts';

const log = (name) => join(import.meta.dirname, 'logs', name);
const rowsOf = (name) =>
  readFileSync(log(name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const read = (rows, options = {}) => importLogs([saved(rows)], { pool, ...options });
const turns = ({ messages }) =>
  messages.map((turn) => `${turn.role}: ${textOf(turn) || turn.tool_calls[0].function.arguments}`);
const claude = { premium: model('big', 'claude-opus-4-5') };
const user = (content) => ({ role: 'user', content });

// Every file holds the same two steps. `lacks` is what its format has no place for.
describe.each([
  { name: 'OpenAI batch', files: ['openai-batch-output.jsonl', 'openai-batch-input.jsonl'], lacks: 'time' },
  {
    name: 'Anthropic batch',
    files: ['anthropic-batch-requests.json', 'anthropic-batch-results.jsonl'],
    lacks: 'time',
    models: claude,
  },
  { name: 'Langfuse', files: ['langfuse.jsonl'], lacks: '', isScored: true },
  { name: 'LangSmith', files: ['langsmith.jsonl'], lacks: '', isScored: true },
  { name: 'OpenTelemetry', files: ['open-telemetry.jsonl'], lacks: '' },
  { name: 'LiteLLM', files: ['litellm.jsonl'], lacks: '' },
  { name: 'tasks', files: ['fine-tuning.jsonl'], lacks: 'time settings usage' },
  { name: 'Claude Code', files: ['claude-code.jsonl'], lacks: 'system settings', models: claude },
  { name: 'Codex', files: ['codex.jsonl'], lacks: 'settings' },
])('$name', ({ name, files, lacks, isScored, models = pool }) => {
  const importing = () => importLogs(files.map(log), { pool: models });

  test('gives both steps with their tools, answers, costs and times', async () => {
    const { questions, calls } = await importing();
    expect(calls).toEqual({ [name]: 2 });
    const opening = [...(lacks.includes('system') ? [] : ['system: You track parcels.']), 'user: Where is order 7?'];
    expect(questions.map(turns)).toEqual([opening, [...opening, 'assistant: {"order":7}', 'tool: In Malmö']]);
    expect(questions.map(({ answers }) => answers.big)).toMatchObject([
      { text: '', toolCalls: [{ name: 'track', arguments: { order: 7 } }] },
      { text: 'It is in Malmö.', ...(isScored && { correct: true, scores: { correctness: 1 } }) },
    ]);
    for (const [step, question] of questions.entries()) {
      const parameters = { type: 'object', properties: { order: { type: 'number' } }, required: ['order'] };
      expect(question.tools).toEqual([{ type: 'function', function: { name: 'track', parameters } }]);
      if (!lacks.includes('settings')) expect(question).toMatchObject({ temperature: 0.5, maxOutputTokens: 200 });
      if (!lacks.includes('usage'))
        expect(question.answers.big).toMatchObject({
          inputTokens: 100,
          cachedInputTokens: 60,
          outputTokens: 10,
          costUsd: (40 * 2 + 60 + 10 * 10) / 1e6,
        });
      if (lacks.includes('time')) continue;
      expect(question).toMatchObject({ conversation: 's1', time: `2026-03-02T10:00:0${2 + 2 * step}.000Z` });
      expect(question.answers.big.latencyMs).toBe(1000);
    }
    expect(JSON.stringify(questions)).not.toContain('sk-example');
  });

  test('reads the same however it was saved, and from its own recording', async () => {
    const { questions } = await importing();
    const forms = [
      (text) => [`\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`, 'log.txt'],
      (text) => [gzipSync(text), 'log.jsonl.gz'],
      (text) => [Buffer.from(`\uFEFF${text}`, 'utf16le'), 'log.json'],
      (text) => [text.startsWith('{\n') ? text : `[\n${text.trim().replaceAll('\n', ',\n')}]`, 'log.json'],
    ];
    for (const form of forms) {
      const paths = files.map((file) => saved(...form(readFileSync(log(file), 'utf8'))));
      expect((await importLogs(paths, { pool: models })).questions).toEqual(questions);
    }
    const out = saved('');
    await writeRecording(out, questions);
    expect(await readRecording(out)).toEqual(questions);
    expect((await importLogs([out], { pool: models })).questions).toEqual(questions);
  });
});

test("promptfoo's results join the providers of a test, with its label and their grades", async () => {
  expect((await importLogs([log('promptfoo-results.json')], { pool })).questions).toMatchObject([
    {
      messages: [user('Where is order 7?')],
      expected: 'Malmö',
      answers: { big: { text: 'Malmö', correct: true }, small: { text: 'Lund', correct: false } },
    },
  ]);
});

test('a table of Langfuse observations reads as its JSON does, with a column for each score', async () => {
  const rows = rowsOf('langfuse.jsonl')
    .slice(0, 2)
    .map((row) => ({ ...row, helpful: [0.25] }));
  const cell = (value) => `"${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('"', '""')}"`;
  const table = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.map(cell).join()).join('\n');
  const { questions } = await importLogs([saved(table, 'export.csv')], { pool: { ...pool, score: 'helpful' } });
  expect(questions).toEqual((await read(rows, { pool: { ...pool, score: 'helpful' } })).questions);
  expect(questions[0].answers.big).toMatchObject({ scores: { helpful: 0.25 }, correct: false });

  const quoted = [
    Object.keys(rows[0]).join(),
    ...rows.map((row) =>
      Object.values(row)
        .map((value) => cell(JSON.stringify(value)))
        .join(),
    ),
  ];
  const older = await importLogs([saved(quoted.join('\n'), 'export.csv')], { pool: { ...pool, score: 'helpful' } });
  expect(older.questions).toEqual(questions);
});

test('what is skipped is counted, with its reason and its first place', async () => {
  const [good, , failed] = rowsOf('litellm.jsonl');
  const rows = [good, good, failed, failed, { ...good, id: 'x', messages: [user('redacted-by-litellm')] }];
  const { questions, skipped } = await read(`${rows.map((row) => JSON.stringify(row)).join('\n')}\n{"id": "cut`);
  expect(questions).toHaveLength(1);
  expect(questions[0].answers.big.samples).toBeUndefined();
  expect(skipped.map(({ count, reason, first }) => `${count} ${reason} ${first.split(', ')[1]}`)).toEqual([
    '2 the call failed line 3',
    '1 the log has hidden or cut part of the prompt line 5',
    expect.stringMatching(/^1 not valid JSON .* line 6$/),
    '1 is a copy of an earlier row line 2',
  ]);
});

test('results are never joined to the wrong request, or lost without a word', async () => {
  const [first, second] = rowsOf('openai-batch-input.jsonl');
  await expect(read([first, { ...second, custom_id: 'r1' }])).rejects.toThrow(/"r1" is already used.*each batch/);
  await expect(read(rowsOf('openai-batch-output.jsonl'))).rejects.toThrow(/add the batch's input file/);
});

test.each([
  ['gpt-4o-2024-08-06', 'gpt-4o', true],
  ['azure/gpt-4o', 'gpt-4o-2024-08-06', true],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', 'claude-opus-4-5', true],
  ['anthropic/claude-opus-4.5', 'claude-opus-4-5', true],
  ['big', 'gpt-4o', true],
  ['gpt-4o-mini', 'gpt-4o', false],
  ['gpt-4o-2024-05-13', 'gpt-4o-2024-08-06', false],
  ['claude-opus-4-5', 'claude-opus-4', false],
])('the logged model %s is the pool model %s: %s', async (logged, modelId, isSame) => {
  const rows = [{ model: logged, input: 'Hi', output: 'Hello' }];
  const premium = model('big', modelId);
  const { questions, notes } = await read(rows, { pool: { premium } });
  expect('big' in questions[0].answers).toBe(isSame);
  expect(notes.join().includes(`--model ${logged}=big`)).toBe(!isSame);
  const named = await read(rows, { pool: { premium, modelNames: { [logged]: 'big' } } });
  expect(named.questions[0].answers.big).toMatchObject({ text: 'Hello', modelId });
});

test.each([
  ['{"category": "refund"}', { text: '{"category": "refund"}' }],
  [{ message: 'Hi', content: 'there' }, { text: '{"message":"Hi","content":"there"}' }],
  [
    { choices: [{ message: { role: 'assistant', content: 'It' }, finish_reason: 'length' }] },
    { text: 'It', finishReason: 'length' },
  ],
  [
    {
      object: 'response',
      output: [
        { type: 'reasoning', summary: [] },
        { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hi' }] },
      ],
    },
    { text: 'Hi' },
  ],
  [
    {
      candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] } }],
      usageMetadata: { promptTokenCount: 5, candidatesTokenCount: 2, thoughtsTokenCount: 7 },
    },
    { text: 'Hi', outputTokens: 9 },
  ],
  [[{ toolCallId: 'c', toolName: 'f', input: '{"a":1}' }], { toolCalls: [{ name: 'f', arguments: { a: 1 } }] }],
])('an answer is found in its envelope, and data is left as it is (%#)', async (output, answer) => {
  expect((await read([{ input: 'Hi', output }])).questions[0].answers.big).toMatchObject(answer);
});

test("spans in the SDK's printed form, with numbered attributes, are read", async () => {
  const attributes = {
    'llm.request.type': 'chat',
    'gen_ai.request.model': 'gpt-4o',
    'gen_ai.prompt.0.role': 'user',
    'gen_ai.prompt.0.content': 'Hi',
    'gen_ai.completion.0.tool_calls.0.name': 'f',
    'gen_ai.completion.0.tool_calls.0.arguments': '{"a":1}',
  };
  const span = (id) => JSON.stringify({ context: { trace_id: '0x1', span_id: id }, attributes }, null, 4);
  expect((await read(`${span('0x2')}\n${span('0x3')}`)).questions).toMatchObject(
    ['0x2', '0x3'].map((id) => ({ id, messages: [user('Hi')], answers: { big: { toolCalls: [{ name: 'f' }] } } })),
  );
});

test.each([
  { type: 'input_image', image_url: 'data:image/png;base64,AA' },
  { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AA' } },
  { type: 'blob', modality: 'image', mime_type: 'image/png', content: 'AA' },
  { inlineData: { mimeType: 'image/png', data: 'AA' } },
])('an image is kept (%#)', async (part) => {
  const { questions } = await read([{ input: [user([part])] }]);
  expect(questions[0].messages).toEqual([
    user([{ type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } }]),
  ]);
});

test('a logged prompt keeps its braces', async () => {
  const { questions } = await read([{ model: 'big', name: 'x', input: 'Mend {{name}} {{user}}', output: 'Done' }]);
  expect(questions[0].messages).toEqual([user('Mend {{name}} {{user}}')]);
});

test("an application's own input and output serve where no model call is logged", async () => {
  const { questions } = await read(rowsOf('langsmith.jsonl').slice(2));
  expect(questions).toMatchObject([
    { messages: [user('Where is order 7?')], answers: { big: { text: 'It is in Malmö.' } } },
  ]);
});

test('Claude Code: parallel calls, rewinds, subagents and compaction each get the history that was sent', async () => {
  const row = (uuid, parentUuid, type, content, more = {}) => ({
    uuid,
    parentUuid,
    type,
    sessionId: 's',
    message: { id: uuid[0], role: type, content },
    ...more,
  });
  const use = (id) => [{ type: 'tool_use', id, name: 'f', input: { id } }];
  const result = (id) => [{ type: 'tool_result', tool_use_id: id, content: `got ${id}` }];
  const { questions } = await read([
    row('u1', null, 'user', 'Start'),
    row('a1', 'u1', 'assistant', use('x')),
    row('a2', 'a1', 'assistant', use('y')),
    row('r1', 'a1', 'user', result('x')),
    row('r2', 'a2', 'user', result('y')),
    row('b', 'r2', 'assistant', 'Done'),
    row('u2', 'b', 'user', 'Regretted'),
    row('u3', 'b', 'user', 'Again'),
    row('c', 'u3', 'assistant', 'Yes'),
    row('u4', null, 'user', 'Search', { isSidechain: true, agentId: 'helper' }),
    row('d', 'u4', 'assistant', 'Found', { isSidechain: true, agentId: 'helper' }),
    { uuid: 'k', parentUuid: null, type: 'system', subtype: 'compact_boundary', sessionId: 's' },
    row('u5', 'k', 'user', 'Summary'),
    row('e', 'u5', 'assistant', 'Next'),
  ]);
  const work = ['user: Start', 'assistant: {"id":"x"}', 'tool: got x', 'tool: got y'];
  expect(questions.map(turns)).toEqual([
    ['user: Start'],
    work,
    [...work, 'assistant: Done', 'user: Again'],
    ['user: Search'],
    ['user: Summary'],
  ]);
  expect(questions[0].answers.big.toolCalls).toHaveLength(2);
  expect(questions.map(({ conversation }) => conversation)).toEqual(['s', 's', 's', 's/helper', 's']);
});

test('Codex: a rolled-back turn and compacted history are not sent', async () => {
  const item = (role, text) => ({
    type: 'response_item',
    payload: { type: 'message', role, content: [{ type: 'input_text', text }] },
  });
  const { questions } = await read([
    item('user', 'Regretted'),
    item('assistant', 'One'),
    { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } },
    item('user', 'Again'),
    item('assistant', 'Two'),
    { type: 'compacted', payload: { replacement_history: [item('user', 'Summary').payload] } },
    item('assistant', 'Three'),
  ]);
  expect(questions.map(turns)).toEqual([['user: Regretted'], ['user: Again'], ['user: Summary']]);
});

test('a sample has whole conversations, whatever the order of the log, and grows by adding to itself', () => {
  const draw = (keys, steps) => {
    const sample = new ConversationSample({ steps, characters: Infinity, seed: 1 });
    for (const key of keys) if (sample.admits(key)) sample.add(key, { key, request: { messages: [user(key)] } }, 0);
    return sample
      .steps()
      .map(({ key }) => key)
      .sort();
  };
  fc.assert(
    fc.property(
      fc.array(fc.nat(30).map(String), { minLength: 20, maxLength: 200 }),
      fc.integer({ min: 1, max: 20 }),
      (keys, size) => {
        const drawn = draw(keys, size);
        expect(drawn.length).toBeGreaterThanOrEqual(size);
        expect(drawn).toEqual(keys.filter((key) => drawn.includes(key)).sort());
        expect(draw(keys.toReversed(), size)).toEqual(drawn);
        expect(draw(keys, size + 5)).toEqual(expect.arrayContaining(drawn));
        const longest = Math.max(...[...Map.groupBy(drawn, String).values()].map((steps) => steps.length));
        expect(drawn.length).toBeLessThan(size + longest);
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

test('a sample is bounded by its distinct text, and a shared prompt counts once', () => {
  const sizeOf = (promptOf) => {
    const sample = new ConversationSample({ steps: Infinity, characters: 1e6, seed: 1 });
    for (let index = 0; index < 300; index++)
      if (sample.admits(`${index}`))
        sample.add(`${index}`, { request: { messages: [user(promptOf(index).padEnd(1e5))] } }, 0);
    return sample.steps().length;
  };
  expect([sizeOf(String), sizeOf(() => 'same')]).toEqual([10, 300]);
});
