import { createRandom } from '@daa/spec';
import { describe, expect, it, vi } from 'vitest';
import { groupQuestions } from '../src/dataset/conversations.ts';
import { crossValidate, fitPolicies, prepareDataset, trainPolicy } from '../src/index.ts';
import { kindEncoder, range } from './mixed-work.ts';
import { GOOD_POOL, recordSums } from './sums.ts';

const seen = vi.hoisted(() => []);
vi.mock('@daa/router/fit', async (original) => {
  const real = await original();
  return {
    ...real,
    fitRouter: (dataset, rows, options) => (
      seen.push({ fitted: rows, tested: new Set() }),
      real.fitRouter(dataset, rows, { ...options, ablation: 'no-ppo' })
    ),
    replayRows: (dataset, policy, rows) => (
      rows.forEach((row) => seen.at(-1)?.tested.add(row)),
      real.replayRows(dataset, policy, rows)
    ),
  };
});

const options = { premium: 'big', encoder: kindEncoder };
const FLAWLESS = { big: [0, 0.01], small: [0, 0.0003] };
const user = (content) => ({ role: 'user', content });
const eachAnswer = (questions, change) => (
  questions.forEach(({ answers }, row) =>
    Object.entries(answers).forEach(([model, answer]) => change(answer, model, row)),
  ),
  questions
);

describe('what counts as one question', () => {
  const count = (promptOf, answerOf = () => 'paris') =>
    groupQuestions(range(0, 60).map((copy) => ({ messages: promptOf(copy), answerKey: answerOf(copy) }))).conversations
      .length;
  const stamp = (copy) => new Date(1.7e12 + copy * 1.234567e9);
  const hex = (copy) => (0xabcdef01 + copy * 0x1234567).toString(16).slice(-8);

  it.each([
    (copy) => `Now: ${stamp(copy).toISOString()}`,
    (copy) => `Today is ${stamp(copy).toUTCString()}.`,
    (copy) =>
      `It is ${stamp(copy).toLocaleString('en-US', { dateStyle: 'full', timeStyle: 'short', timeZone: 'UTC' })}.`,
    (copy) => `Es ist ${stamp(copy).toLocaleString('de-DE', { timeZone: 'UTC' })}.`,
    (copy) => `[${stamp(copy).getTime()}]`,
    (copy) => `Trace ${hex(copy)}-1c2d-4e5f-8a9b-0123456789ab`,
    (copy) => `req_${hex(copy)}Z7k`,
    (copy) => `Request ID: ${copy}`,
    (copy) => `{"session_id": "${copy}"}`,
    (copy) => `Ticket #${copy}`,
    (copy) => `ORD-${1000 + copy}`,
  ])('copies that differ only in a time or an id are one: %#', (noiseOf) => {
    expect(count((copy) => [{ role: 'system', content: noiseOf(copy) }, user('Capital of France?')])).toBe(1);
    expect(count((copy) => [user(`${noiseOf(copy)}\nCapital of France?`)])).toBe(1);
  });

  it('an answer that repeats the id makes no new question', () => {
    expect(
      count(
        (copy) => [user(`Ticket #${1000 + copy}: status?`)],
        (copy) => `${1000 + copy} is open`,
      ),
    ).toBe(1);
  });

  it('one template with different contents is many', () => {
    expect(
      count(
        (copy) => [user(`Is ${1_000_003 + copy} a prime?`)],
        () => 'no',
      ),
    ).toBe(60);
    expect(
      count((copy) => [{ role: 'system', content: `The balance is ${copy} dollars.` }, user('Is it positive?')]),
    ).toBe(60);
    const days = (copy) => [
      user(`How many days are left in the decade after ${stamp(copy).toISOString().slice(0, 10)}?`),
    ];
    expect(count(days, (copy) => `${3000 + copy}`)).toBe(60);
  });

  it('rows that name a conversation are one, and run in their order', () => {
    const rows = range(0, 6).map((row) => ({
      messages: [user(row < 2 ? 'Hello' : `Step ${row}`)],
      conversation: `c${row % 2}`,
    }));
    const { conversations, runs } = groupQuestions(rows);
    expect([conversations.length, runs]).toEqual([
      2,
      [
        [0, 2, 4],
        [1, 3, 5],
      ],
    ]);
  });
});

describe('no certificate', () => {
  it.each(['by their messages', 'by name'])('from 30 flawless conversations of 15 steps, known %s', async (how) => {
    const questions = recordSums(450, FLAWLESS);
    questions.forEach((question, row) => {
      if (how === 'by name') question.conversation = `c${Math.floor(row / 15)}`;
      else if (row % 15 > 0)
        question.messages.unshift(...questions[row - 1].messages, { role: 'assistant', content: 'Done.' });
    });
    const { status, note } = await trainPolicy(questions, options);
    expect(status).toBe('premium-only');
    expect(note).toContain('these 450 rows count as 30');
  });

  it('from three questions in 400 rows', async () => {
    const three = recordSums(3, FLAWLESS);
    const rows = range(0, 400).map((row) => ({
      ...three[row % 3],
      id: `r${row}`,
      messages: [
        { role: 'system', content: `The time is ${new Date(row * 61_000).toISOString()}.` },
        ...three[row % 3].messages,
      ],
    }));
    expect((await trainPolicy(rows, options)).note).toContain('these 400 rows count as 3');
  });

  it.each([
    ['every answer is wrong', (answer) => (answer.correct = false), /graded wrong.*expected answers/],
    ['every answer is right', (answer) => (answer.correct = true), /accepts anything/],
    [
      'only the premium model is wrong',
      (answer, model) => model === 'big' && (answer.correct = false),
      /cannot read big's replies/,
    ],
    [
      'premium answers are cut off',
      (answer, model, row) =>
        model === 'big' && row % 3 === 0 && Object.assign(answer, { finishReason: 'length', correct: false }),
      /cut off.*--max-tokens/,
    ],
    ['premium answers are empty', (answer, model) => model === 'big' && (answer.text = ''), /empty/],
  ])('when %s', async (_, damage, cause) => {
    await expect(trainPolicy(eachAnswer(recordSums(100, GOOD_POOL), damage), options)).rejects.toThrow(cause);
  });

  it('of agreement, when only a few labels are missing', async () => {
    const questions = recordSums(600, { big: [0.2, 0.01], small: [0, 0.0003] });
    delete questions[0].answers.big.correct;
    delete questions[0].answers.small.correct;
    const { status, note, notes, policy } = await trainPolicy(questions, options);
    expect([status, policy.certificate.gradedBy]).toEqual(['certified', 'labels']);
    expect(policy.certificate.maxDisagreement).toBeGreaterThan(0.15);
    expect(note).not.toContain('differs from');
    expect(notes.join()).toContain('Labels are missing on 1 of');
  });
});

describe('nothing is tested on what it was fitted to', () => {
  const questions = [...recordSums(60, GOOD_POOL), ...recordSums(60, GOOD_POOL)];
  function expectApart(fits) {
    expect(seen).toHaveLength(fits);
    for (const { fitted, tested } of seen.splice(0)) {
      expect(tested.size).toBeGreaterThan(0);
      expect(fitted.filter((row) => tested.has(row % 60) || tested.has((row % 60) + 60))).toEqual([]);
    }
  }

  it('in training', async () => {
    seen.length = 0;
    await trainPolicy(questions, options);
    expectApart(1);
  });

  it('in cross-validation', async () => {
    seen.length = 0;
    await crossValidate(questions, { ...options, folds: 2 });
    expectApart(2);
  });

  it('in the inner folds, so copies cannot raise an estimate', async () => {
    // Only memorising a reply's words could tell the right answers from the wrong ones.
    const random = createRandom(1);
    const word = () =>
      range(0, 6)
        .map(() => 'abcdefghij'[random.integer(10)])
        .join('');
    const once = eachAnswer(
      recordSums(100, { big: [0, 0.01], small: [0.5, 0.0003] }),
      (answer) => (answer.text = `${range(0, 8).map(word).join(' ')}\n${answer.text}`),
    );
    const dataset = await prepareDataset(
      range(0, 5).flatMap(() => once),
      options,
    );
    const [{ estimate }] = await fitPolicies(dataset, range(0, 500), {
      seed: 1,
      costWeights: [0.45],
      ablation: 'no-ppo',
    });
    expect(estimate.accuracy - 0.45 * (estimate.costUsd / estimate.premium.costUsd)).toBeLessThan(0.62);
  });
});
