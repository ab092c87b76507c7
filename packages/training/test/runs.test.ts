import { createRandom, type RecordedTask } from '@daa/spec';
import { hasBrowser, openMarkup, pageFaults } from '@daa/test-support/browser';
import { simulatedTasks } from '@daa/test-support/runs';
import { describe, expect, test } from 'vitest';
import { crossValidateRuns, evaluateRunPolicy, runComparisonPage, runVerdictOf, trainRunPolicy } from '../src/index.ts';

const premium = 'big';

/** Thirty cheap models that each succeed by a coin's toss. Only a method that has seen a task can do better. */
function luckyTasks(count: number): RecordedTask[] {
  const random = createRandom(1);
  return simulatedTasks(count).map((task) => {
    const cheap = Array.from({ length: 30 }, (_, model) => [model, [{ success: random.next() < 0.5, costUsd: 0.01 }]]);
    return { ...task, runs: { ...Object.fromEntries(cheap), big: [{ success: true, costUsd: 1 }] } };
  });
}

describe('crossValidateRuns', () => {
  test('shows the saving behind a check, beside every baseline, and says that the check is simulated', async () => {
    const result = await crossValidateRuns(simulatedTasks(240), { premium, checkMisses: 0, folds: 2 });
    expect(Object.keys(result.methods)).toEqual(['daa', 'singleModel', 'fixedLadder', 'retry', 'promptRouter']);
    expect(result).toMatchObject({
      verdict: 'saves',
      bestBaseline: 'fixedLadder',
      check: { simulated: true, misses: 0 },
    });
    expect(result.methods.daa!.costWithinOnePoint.value).toBeLessThan(0.6);
    expect(await runComparisonPage(result, '<b>.jsonl')).toMatch(/&lt;b&gt;[^]*The check is simulated/);
  });

  test('is not fooled by the luckiest of many models, and cannot tell on a few tasks', async () => {
    const result = await crossValidateRuns(luckyTasks(30), { premium, folds: 3 });
    for (const { points } of Object.values(result.methods)) expect(points.at(-1)!.accuracy).toBeLessThan(0.62);
    expect(runVerdictOf(result)[0]).toMatch(/^Cannot tell/);
    expect(result.check.note).toMatch(/same as no check/);
  });

  test.each([
    [{ premium: 'huge' }, simulatedTasks(20), /no runs of the premium model "huge". Its models are: "tiny"/],
    [{ checkMisses: 20 }, simulatedTasks(20), /share from 0 to 1/],
    [{}, simulatedTasks(6), /Cannot tell/],
    [
      {},
      simulatedTasks(20).map((task) => ({ ...task, runs: { big: [{ success: false, costUsd: 1 }] } })),
      /Every run .* failed/,
    ],
  ])('names bad input', async (options, tasks, message) => {
    await expect(crossValidateRuns(tasks, { premium, ...options })).rejects.toThrow(message);
  });
});

describe('trainRunPolicy', () => {
  test('certifies a saving that holds on new tasks', async () => {
    const tasks = simulatedTasks(240);
    const { status, policy, note } = await trainRunPolicy(tasks, { premium, checkMisses: 0 });
    expect([status, note]).toEqual(['certified', expect.stringContaining('The check is simulated')]);
    const unseen = evaluateRunPolicy(simulatedTasks(1000, 2), { policy });
    expect(unseen.accuracyGap.low).toBeGreaterThan(-0.02);
    expect(unseen.costUsd).toBeLessThan(0.7 * unseen.premium.costUsd);
    expect(evaluateRunPolicy(tasks, { policy }).seenInTraining).toBe(96);
  });

  test('believes recorded verdicts over the simulated check', async () => {
    const tasks = luckyTasks(200);
    for (const run of tasks.flatMap(({ runs }) => Object.values(runs).flat())) run.passedCheck = true;
    const { status, policy, check } = await trainRunPolicy(tasks, { premium, checkMisses: 0 });
    expect([status, policy.certificate, check.simulated]).toEqual(['premium-only', undefined, false]);
  });

  test('counts copies of a task once', async () => {
    const copies = simulatedTasks(400).map(({ group, ...task }, index) => ({
      ...task,
      messages: [{ role: 'user' as const, content: `Mend test ${'abcdefghijklmnopqrst'[index % 20]}.` }],
    }));
    const { status, note } = await trainRunPolicy(copies, { premium, checkMisses: 0 });
    expect([status, note]).toEqual(['premium-only', expect.stringMatching(/^Cannot tell: 20 different tasks/)]);
  });
});

test.skipIf(!hasBrowser)('the report on runs reads well in a browser', async () => {
  const result = await crossValidateRuns(simulatedTasks(40), { premium, checkMisses: 0.2, folds: 2 });
  const { page } = await openMarkup(await runComparisonPage(result, 'runs.jsonl'));
  expect(await pageFaults(page)).toEqual([]);
});
