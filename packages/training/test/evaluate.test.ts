import { hasBrowser, openMarkup, pageFaults } from '@daa/test-support/browser';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { agreementCascade } from '../src/baselines/agreement-cascade.ts';
import { paperTeam } from '../src/baselines/paper-team.ts';
import { promptRouter } from '../src/baselines/prompt-router.ts';
import { foldsOf } from '../src/certify/split.ts';
import { summaryOf } from '../src/evaluate/compare.ts';
import { apgr, costWithinOnePoint, envelopeOf } from '../src/evaluate/frontier.ts';
import { comparisonPage, crossValidate, prepareDataset } from '../src/index.ts';
import { GOOD_POOL, recordSums } from './sums.ts';

const premium = 'big';
const point = (costUsd, accuracy) => ({ costUsd, accuracy });

describe('the frontier', () => {
  it('reads the cost of one point off the envelope', () => {
    const reference = point(10, 0.9);
    expect(costWithinOnePoint([point(1, 0.8), point(2, 0.81), point(3, 0.92)], reference)).toBeCloseTo(0.25);
    expect(costWithinOnePoint([point(1, 0.895)], reference)).toBeCloseTo(0.1);
    expect(costWithinOnePoint([point(0, 0.8)], reference)).toBeCloseTo(0.9);
    expect(costWithinOnePoint([point(12, 0.9)], reference)).toBeCloseTo(1.2);
  });

  it('gives a random mix an APGR of one half', () => {
    expect(apgr([], point(1, 0.5), point(11, 0.9))).toBeCloseTo(0.5);
    expect(apgr([point(3, 0.9)], point(1, 0.5), point(11, 0.9))).toBeCloseTo(0.9);
    expect(apgr([], point(1, 0.9), point(11, 0.9))).toBeUndefined();
  });

  it('leaves no point above the envelope', () => {
    const points = fc.array(fc.record({ costUsd: fc.nat(20), accuracy: fc.nat(20) }), { minLength: 1 });
    const property = fc.property(points, (list) => {
      const envelope = envelopeOf(list);
      for (const { costUsd, accuracy } of list) {
        const from = envelope.findLast((corner) => corner.costUsd <= costUsd);
        const to = envelope.find((corner) => corner.costUsd > costUsd);
        const rise = to ? ((to.accuracy - from.accuracy) * (costUsd - from.costUsd)) / (to.costUsd - from.costUsd) : 0;
        expect(accuracy).toBeLessThanOrEqual(from.accuracy + rise + 1e-9);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('baselines', () => {
  async function tuned(baseline, questions) {
    const dataset = await prepareDataset(questions, { premium });
    const half = dataset.rows.length / 2;
    const routers = baseline(dataset, dataset.rows.slice(0, half));
    return routers.map(({ route }) => summaryOf(dataset.rows.slice(half).map(route)));
  }

  it('the cascade finds that two cheap models in agreement are enough', async () => {
    const points = await tuned(agreementCascade, recordSums(600, GOOD_POOL));
    expect(points[0].accuracy).toBeGreaterThan(0.98);
    expect(points[0].costUsd).toBeLessThan(0.003);
  });

  it('the prompt router finds the kind of task that needs premium', async () => {
    const questions = recordSums(300, { big: [0, 0.01], small: [0, 0.001] });
    for (const question of questions.filter((_, index) => index % 2)) {
      question.messages[0].content = `Prove the theorem rigorously. ${question.messages[0].content}`;
      question.answers.small.correct = false;
    }
    const points = await tuned(promptRouter, questions);
    expect(points).toContainEqual(expect.objectContaining({ accuracy: 1, costUsd: expect.closeTo(0.0055, 6) }));
  });

  it("the paper's team pays for every member and waits for the slowest", async () => {
    const pool = { big: [0, 10], first: [0, 1], second: [0, 1], third: [1, 1] };
    const [onDissent, byMajority] = await tuned(paperTeam, recordSums(4, pool));
    expect(onDissent).toEqual({ accuracy: 1, costUsd: 13, latencyMs: 500 });
    expect(byMajority).toEqual({ accuracy: 1, costUsd: 3, latencyMs: 400 });
  });
});

describe('folds', () => {
  const dealFolds = ({ conversations, rows }, ...rest) =>
    foldsOf(conversations, (row) => rows[row].question.tags[0], ...rest);

  it('keep the steps of a conversation together, but not prompts that only share their examples', async () => {
    const examples = [
      { role: 'user', content: 'What is 1 + 1?' },
      { role: 'assistant', content: '2' },
    ];
    const openings = recordSums(10, GOOD_POOL).map((question) => ({
      ...question,
      messages: [...examples, ...question.messages],
    }));
    const sequels = openings.map((question) => ({
      ...question,
      messages: [...question.messages, ...examples.toReversed()],
    }));
    const folds = dealFolds(await prepareDataset([...sequels, ...openings], { premium }), 10, 'random', 1);
    for (const [first, second] of folds) expect(first - second).toBe(10);
  });

  it('keep copies of a prompt, or a whole tag, together', async () => {
    const questions = recordSums(30, GOOD_POOL);
    const dataset = await prepareDataset([...questions, ...questions], { premium });
    for (const fold of dealFolds(dataset, 5, 'random', 1)) expect(new Set(fold.map((row) => row % 30)).size).toBe(6);
    for (const fold of dealFolds(dataset, 3, 'tag', 1)) expect(new Set(fold.map((row) => row % 6)).size).toBe(2);
    expect(() => dealFolds(dataset, 7, 'tag', 1)).toThrow('7 folds need at least 7 different tags, but there are 6');
  });
});

describe('cross-validation', async () => {
  const MARKUP = '<img src=x onerror=alert(1)>';
  const questions = recordSums(240, { ...GOOD_POOL, [MARKUP]: [0.1, 0.0001] });
  for (const [index, question] of questions.entries()) {
    question.messages[0].content += MARKUP;
    if (index % 7 === 0) delete question.answers.small;
  }
  delete questions[0].answers.big;
  const result = await crossValidate(questions, { premium, folds: 2 });

  it('scores every method out of fold, with paired intervals', () => {
    const { daa, singleModel, oracle } = result.methods;
    expect(Object.keys(result.methods)).toEqual([
      'daa',
      'singleModel',
      'agreementCascade',
      'promptRouter',
      'paperTeam',
      'oracle',
    ]);
    expect(result).toMatchObject({ questions: 239, skipped: 1 });
    expect(singleModel.points[0]).toMatchObject({ label: premium, accuracyGap: { value: 0, low: 0, high: 0 } });
    expect(daa.points.length).toBeLessThanOrEqual(12);
    expect(singleModel.daaGap.value).toBeLessThan(0);
    expect(oracle.costWithinOnePoint.value).toBeLessThan(daa.costWithinOnePoint.value);
    const billed = result.featured.spending.reduce((sum, { costUsd }) => sum + costUsd, 0);
    expect(billed).toBeCloseTo(result.featured.costUsd, 10);
  });

  it.skipIf(!hasBrowser)('writes a page that stands alone and keeps text as text', async () => {
    const { page, errors, requests } = await openMarkup(await comparisonPage(result, MARKUP));
    expect(await page.locator('.callout').innerText()).toMatch(/save/);
    expect(await pageFaults(page)).toEqual([]);
    expect((await page.locator('svg:visible').first().boundingBox()).height).toBeGreaterThan(300);
    expect(await page.locator('svg circle').count()).toBeGreaterThan(30);
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('body').textContent()).not.toMatch(/NaN|undefined/);
    expect([errors, requests.length]).toEqual([[], 1]);
  });
});
