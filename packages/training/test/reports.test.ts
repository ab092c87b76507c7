import { policyFrom } from '@daa/router';
import { createRandom } from '@daa/spec';
import { hasBrowser, openMarkup, pageFaults } from '@daa/test-support/browser';
import { describe, expect, it } from 'vitest';
import { pointsOf } from '../src/evaluate/compare.ts';
import { crossValidate, evaluatePolicy, policyPage, trainingPage, trainPolicy, verdictOf } from '../src/index.ts';
import { routesTable } from '../src/report/tables.ts';
import { GOOD_POOL, recordSums } from './sums.ts';

const premium = 'big';

describe('the range of a gap', () => {
  const rangeOf = (grades, seed = 1) => {
    const results = grades.map((correct) => ({ correct, costUsd: 1 }));
    const sample = {
      premium: grades.map(() => ({ correct: true, costUsd: 9 })),
      groups: grades.map((_, row) => [row]),
      seed,
    };
    return pointsOf([{ label: '', results }], sample)[0].accuracyGap;
  };

  it("is Clopper and Pearson's where no loss was seen", () => {
    expect(rangeOf(Array(30).fill(true)).low).toBeCloseTo(0.025 ** (1 / 30) - 1, 2);
    expect(rangeOf(Array(500).fill(true)).low).toBeCloseTo(0.025 ** (1 / 500) - 1, 3);
  });

  it('covers the truth on 30 questions, which a plain bootstrap misses a fifth of the time', () => {
    const random = createRandom(1);
    const ranges = Array.from({ length: 100 }, (_, seed) =>
      rangeOf(
        Array.from({ length: 30 }, () => random.next() >= 0.05),
        seed,
      ),
    );
    expect(ranges.filter(({ low, high }) => low <= -0.05 && high >= -0.05).length).toBeGreaterThanOrEqual(95);
  });
});

describe('the recommendation', () => {
  it.each([
    [
      400,
      { big: [0, 0.01], small: [0.1, 0.0003], tiny: [0.1, 0.0002] },
      /^Route with DAA.*save \d+%[^]*\$[\d.]+ of the \$10\.00.*range[^]*daa train/,
    ],
    [400, { big: [0, 0.01], twin: [0, 0.002] }, /^twin alone is as good as big: switch to it and save 80%/],
    [30, { big: [0, 0.01], twin: [0, 0.002] }, /^30 questions cannot tell/],
    [200, { big: [0, 0.01], poor: [0.6, 0.008] }, /^Keep big/],
  ])('on %d questions of %j', async (count, pool, expected) => {
    expect(verdictOf(await crossValidate(recordSums(count, pool), { premium, folds: 2 }))).toMatch(expected);
  });
});

it('the table of models asked adds up, however many sequences there are', () => {
  const routes = Array.from({ length: 20 }, (_, index) => ({
    called: [`m${index}`],
    share: 0.05,
    accuracy: 1,
    premiumAccuracy: 1,
    costUsd: 1,
  }));
  const [, rows] = routesTable({ routes });
  expect(rows.length).toBeLessThan(routes.length);
  expect(rows.reduce((sum, [, share]) => sum + parseFloat(share), 0)).toBe(100);
});

describe.skipIf(!hasBrowser)('the policy report', async () => {
  const questions = recordSums(400, GOOD_POOL);
  for (const question of questions) {
    question.messages[0].content += `\n${'Mind the carry. '.repeat(30)}End of ${question.id}.`;
    question.expected = `label of ${question.id}`;
  }
  const training = await trainPolicy(questions, { premium, maxLoss: 0.15 });
  const policy = policyFrom(JSON.parse(JSON.stringify(training.policy)));

  it('gives the bound, the held-out figures and every loss whole', async () => {
    const result = await evaluatePolicy(questions, { policy });
    const lost = questions.filter(({ answers }, row) => answers.big.correct && !result.rows[row].correct);
    expect(lost.length).toBeGreaterThan(8);
    const { page } = await openMarkup(await policyPage(result, 'sums'));
    expect(await page.locator('.callout').innerText()).toMatch(/at most 15 points[^]*95% confidence/);
    const shown = await page.locator('#losses > details').allTextContents();
    expect(shown).toHaveLength(lost.length);
    for (const [index, { messages, expected, answers }] of lost.entries())
      for (const text of [messages[0].content, expected, answers.big.text]) expect(shown[index]).toContain(text);
    const tiles = await page.locator('.tiles').innerText();
    expect(await pageFaults(page)).toEqual([]);

    await page.setContent(await trainingPage(training, 'sums'));
    expect(tiles.match(/^[+-]?\d+\.\d$/m)[0]).toBe(await page.locator('.tiles b').last().innerText());
  });

  it('says when there is no bound, and when new questions break it', async () => {
    const harder = recordSums(200, { big: [0, 0.01], small: [0.9, 0.0003], tiny: [0.9, 0.0002], mid: [0.9, 0.001] }, 2);
    for (const { answers } of harder)
      for (const answer of Object.values(answers)) if (!answer.correct) answer.text = 'The answer is 7.';
    const result = await evaluatePolicy(harder, { policy });
    expect(await policyPage(result, 'sums')).toContain('The bound does not hold');
    expect(await policyPage({ ...result, certificate: undefined }, 'sums')).toContain('no certified bound');
  });
});
