import { createRandom } from '@daa/spec';
import { checkEnv } from '@daa/spec/testing';
import { mean } from '@daa/stats/maths';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bestFixedLadders, fitRunPolicies, replayRuns, type RunOutcome } from '../src/runs/fit.ts';
import { arbitrateRun, ladderPolicy } from '../src/runs/index.ts';
import { fitNetwork, runEnv } from '../src/runs/network-fit.ts';
import { parseRunPolicy } from '../src/runs/policy-file.ts';
import { rowOf, simulatedRows, trial } from './run-tasks.ts';

const ladder = (...models: string[]) =>
  ladderPolicy(
    models.map((model) => ({ model })),
    models.at(-1)!,
  );
const successOf = (outcomes: RunOutcome[]) => mean(outcomes.map(({ success }) => success));
const costOf = (outcomes: RunOutcome[]) => mean(outcomes.map(({ costUsd }) => costUsd));
const fitted = (misses: number) => fitRunPolicies(simulatedRows(90, 1, misses), { premium: 'big', seed: 1 });

describe('a replay', () => {
  test('pays for every attempt, and weighs both verdicts of a simulated check', () => {
    const row = rowOf({ small: [trial(false, 1, 0.2)], big: [trial(true, 10)] });
    const [outcome] = replayRuns(ladder('small', 'big'), [row]);
    expect(outcome).toMatchObject({ success: 0.8, costUsd: 9, falsePass: 0.2, gaveUp: 0 });
    expect(outcome!.likeliest).toMatchObject({ called: ['small', 'big'], chosen: 'big' });
  });

  test('takes a fresh trial for a retry, and never invents one', () => {
    const row = rowOf({ small: [trial(false, 1), trial(true, 1)] });
    expect(replayRuns(ladder('small', 'small'), [row])[0]).toMatchObject({ success: 1, costUsd: 1.5 });
    const once = rowOf({ small: [trial(false, 1)] });
    expect(replayRuns(ladder('small', 'small', 'big'), [once])[0]).toMatchObject({ success: 0, costUsd: 1, gaveUp: 1 });
  });

  test('cuts off an attempt at the budget', () => {
    const row = rowOf({ small: [trial(false, 1)], big: [trial(true, 10)] });
    expect(replayRuns({ ...ladder('small', 'big'), budgetUsd: 4 }, [row])[0]).toMatchObject({ success: 0, costUsd: 4 });
  });
});

describe('the fit', () => {
  test('finds the fixed ladder that a replay of every ladder finds', () => {
    const models = ['tiny', 'small', 'big'];
    const extend = (lists: string[][]) =>
      lists.flatMap((list) => models.filter((model) => !list.includes(model)).map((model) => [...list, model]));
    const all = [extend([[]]), extend(extend([[]])), extend(extend(extend([[]])))].flat();
    fc.assert(
      fc.property(fc.nat(), fc.constantFrom(0, 0.3, 1), fc.constantFrom(0.02, 0.3, 3), (seed, misses, weight) => {
        const rows = simulatedRows(15, seed, misses);
        const unit = costOf(replayRuns(ladder('big'), rows));
        const valueOf = (names: string[]) => {
          const outcomes = replayRuns(ladder(...names), rows);
          return successOf(outcomes) - (weight * costOf(outcomes)) / unit;
        };
        const [found] = bestFixedLadders(rows, models, 'big', [weight]);
        expect(valueOf(found!.map(({ model }) => model))).toBeCloseTo(Math.max(...all.map(valueOf)), 6);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  test('learns to distrust a pass that cost too much, which no fixed ladder can', async () => {
    const unseen = simulatedRows(400, 2, 1);
    const premium = replayRuns(ladder('big'), unseen);
    const policies = await fitRunPolicies(simulatedRows(200, 1, 1), { premium: 'big', seed: 1 });
    const outcomes = policies.map(({ policy }) => replayRuns(policy, unseen));
    const close = outcomes.filter((list) => successOf(list) > successOf(premium) - 0.025);
    expect(Math.min(...close.map(costOf))).toBeLessThan(0.75 * costOf(premium));
  });

  test('gives up where the premium model is not worth its price', async () => {
    const unseen = simulatedRows(200, 2);
    const [thorough, thrifty] = (await fitted(0)).filter((_, setting) => setting === 1 || setting === 8);
    expect(successOf(replayRuns(thorough!.policy, unseen))).toBeGreaterThan(0.93);
    expect(mean(replayRuns(thrifty!.policy, unseen).map(({ gaveUp }) => gaveUp))).toBeGreaterThan(0.1);
  });

  test('PPO corrects a planner whose forecast is wrong, from recorded outcomes', async () => {
    // The planner learned that a pass can be trusted, but this check passes everything.
    const { policy } = (await fitted(0.01))[3]!;
    const rows = simulatedRows(300, 3, 1);
    expect(() => checkEnv(() => runEnv([policy], rows))).not.toThrow();
    const network = await fitNetwork([policy], rows, createRandom(1));
    const unseen = simulatedRows(300, 4, 1);
    const corrected = replayRuns({ ...policy, planner: { ...policy.planner!, network } }, unseen);
    expect(successOf(corrected)).toBeGreaterThan(successOf(replayRuns(policy, unseen)) + 0.1);
  });

  test('a stored policy decides in service as in the replay, with the same bill', async () => {
    const policies = (await fitted(0.3)).map(({ policy }) =>
      parseRunPolicy(JSON.parse(JSON.stringify(policy)), 'policy'),
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(), fc.constantFrom(...policies), fc.constantFrom(0, 1), async (seed, policy, misses) => {
        const [row] = simulatedRows(1, seed, misses);
        const live = await arbitrateRun({
          policy,
          task: 'x'.repeat(row!.taskLength),
          attempt: (model) => row!.trials.get(model)![0]!,
          check: ({ passChance }) => passChance === 1,
        });
        const [replayed] = replayRuns(policy, [row!]);
        expect(live.attempts.map(({ model }) => model)).toEqual(replayed!.likeliest.called);
        expect([live.costUsd, Number(live.result!.success)]).toEqual([replayed!.costUsd, replayed!.success]);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe('arbitrateRun', () => {
  const models = ['small', 'medium', 'big'];

  test("passes the check's complaint on, and bills every attempt and check", async () => {
    const heard: unknown[] = [];
    const run = await arbitrateRun({
      models,
      attempt: (model, feedback) => (heard.push(feedback), { model, costUsd: 1, steps: [1, 2] }),
      check: ({ model }) => ({ passed: model === 'medium', feedback: `${model} is wrong`, costUsd: 0.25 }),
    });
    expect(heard).toEqual([undefined, 'small is wrong']);
    expect(run).toMatchObject({ passed: true, model: 'medium', costUsd: 2.5, attempts: [{ steps: 2 }, { steps: 2 }] });
  });

  test('goes on after an attempt or a check throws, and never takes an unknown cost for zero', async () => {
    const run = await arbitrateRun({
      models,
      attempt: (model) => (model === 'small' ? Promise.reject(new Error('down')) : { model, costUsd: 1 }),
      check: ({ model }) => Promise.reject(new Error(`${model} failed an assertion`)),
    });
    expect(run).toMatchObject({ passed: false, reason: 'ladder-ended', model: 'big', costUsd: undefined });
    expect(run.attempts.map(({ feedback }) => feedback)).toEqual([
      undefined,
      'medium failed an assertion',
      'big failed an assertion',
    ]);
  });

  test('stops at the budget, and tells each attempt what is left', async () => {
    const left: unknown[] = [];
    const attempt = (_model: string, _feedback: unknown, { budgetUsd }: { budgetUsd?: number }) => (
      left.push(budgetUsd),
      { costUsd: 2 }
    );
    expect(await arbitrateRun({ models, budgetUsd: 3, attempt, check: () => false })).toMatchObject({
      reason: 'budget',
      costUsd: 4,
    });
    expect(left).toEqual([3, 1]);
  });

  test('keeps the bill when it is aborted', async () => {
    const stop = new AbortController();
    const run = await arbitrateRun({
      models,
      signal: stop.signal,
      attempt: () => (stop.abort(), { costUsd: 1 }),
      check: () => true,
    });
    expect(run).toMatchObject({ passed: false, reason: 'aborted', costUsd: 1 });
  });

  test.each([
    [{ models: [] }, /models: is empty/],
    [{ models: undefined }, /either "models" or "policy"/],
    [{ check: () => 'yes' }, /check must return true, false/],
    [{ check: () => undefined }, /check must return true, false/],
    [{ models: undefined, policy: { format: 'daa-policy' } }, /not a policy for whole runs/],
  ])('names a mistake in its options', async (options, message) => {
    await expect(arbitrateRun({ models, attempt: () => 1, check: () => true, ...options } as never)).rejects.toThrow(
      message,
    );
  });
});
