import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '@daa/spec';
import { dataPath, hasData, scratchFolder } from '@daa/test-support';
import { describe, expect, it } from 'vitest';
import { createEncoder } from '../src/index.ts';
import { evaluateEncoder, readExamples } from '../src/train/index.ts';
import { splitByGroup } from '../src/train/split.ts';

const messages = ['system', 'user', 'assistant', 'assistant'].map((role, index) => ({ role, content: `m${index}` }));
const answer = (correct) => ({ text: 'x', correct, inputTokens: 1, outputTokens: 1, costUsd: 0 });

function read(...rows) {
  const path = join(scratchFolder(), 'runs.jsonl');
  writeFileSync(path, `\uFEFF${rows.map((row) => JSON.stringify(row)).join('\r\n\r\n')}`);
  return readExamples(path);
}

describe('readExamples', () => {
  it.each([
    { messages, firstMistake: 3 },
    { messages, step_labels: { 2: 0, 3: -1 } },
    { input: 'm1', steps: ['m2', 'm3'], mistake_index: 1 },
  ])('finds the same first mistake in each format (%#)', async (row) => {
    expect(await read(row)).toEqual([{ kind: 'runs', group: 'm1', steps: ['m1', 'm2', 'm3'], firstMistake: 2 }]);
  });

  it("keeps a trace's own kind and group", async () => {
    expect(await read({ messages, firstMistake: null, kind: 'billing', group: 7 })).toMatchObject([
      { kind: 'billing', group: '7' },
    ]);
  });

  it('takes difficulty from every graded answer of a recording', async () => {
    const answers = { a: { ...answer(true), samples: [answer(false)] }, b: answer(true), c: answer(true), d: answer() };
    expect(await read({ prompt: 'Q', answers })).toMatchObject([{ steps: ['Q'], difficulty: 0.25 }]);
  });

  it.each([
    [[], 'runs.jsonl: holds no traces'],
    [[{ messages, firstMistake: null }, { messages }], 'runs.jsonl, line 3: firstMistake: is missing'],
    [[{ messages, firstMistake: 4 }], 'line 1: the first mistake, at index 4 counted from 0, is past the last message'],
    [[{ messages, firstMistake: 1 }], 'is a user message'],
    [[{ prompt: 'Q', answers: { a: answer() } }], 'no answer has "correct"'],
  ])('names the place and the cause of a fault (%#)', async (rows, message) => {
    await expect(read(...rows)).rejects.toThrow(message);
  });
});

describe.skipIf(!hasData)('the shipped weights', () => {
  it('beat length alone on the held-out part of BIG-Bench Mistake', async () => {
    const kinds = [
      'dyck_languages',
      'logical_deduction',
      'multistep_arithmetic',
      'tracking_shuffled_objects',
      'word_sorting',
    ];
    const files = await Promise.all(
      kinds.map((kind) => readExamples(dataPath('traces/big-bench-mistake', `${kind}.jsonl.gz`))),
    );
    const parts = splitByGroup(files.flat(), createRandom(1));
    const [{ auroc }] = await evaluateEncoder(
      createEncoder(),
      files.flat().filter((_, index) => parts[index] === 'test'),
    );
    expect(auroc.encoder).toBeGreaterThan(Math.max(0.9, auroc.characters, auroc.steps));
  });
});
