import { createRandom } from '@daa/spec';
import { simulateLiveRuns } from '@daa/test-support/runs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createEngine } from '../src/index.ts';
import { emptyTrial, finishRun, premiumShareOf, statusOf } from '../src/trial/arms.ts';
import { diversity, pool } from './pool.ts';

const rules = { leastPremiumShare: 0.05, maxLoss: 0.02 };

/** Premium runs cost 1 on average, and succeed four times in five. */
function play(state, random, runs, { cost, success = 0.8 }) {
  for (let run = 0; run < runs; run++) {
    const share = premiumShareOf(state, rules);
    const isDrawn = random.next() < share;
    state.drawn += Number(isDrawn);
    const costUsd = (isDrawn ? 1 : cost) * Math.exp(0.6 * random.normal() - 0.18);
    const [arm, propensity] = isDrawn ? (['premium', share] as const) : (['daa', 1 - share] as const);
    finishRun(state, { arm, propensity, costUsd, steps: 1, success: random.next() < (isDrawn ? 0.8 : success) }, rules);
  }
  return statusOf(state, rules);
}

describe("the trial's rules", () => {
  test('keep the premium arm small while DAA saves, with intervals that mostly hold the truth', () => {
    const ends = Array.from({ length: 40 }, (_, seed) => play(emptyTrial(), createRandom(seed), 500, { cost: 0.3 }));
    const holding = (name, truth) =>
      ends.filter(({ premium }) => premium[name].low < truth && truth < premium[name].high);
    expect(Math.min(holding('costUsd', 1).length, holding('success', 0.8).length)).toBeGreaterThanOrEqual(35);
    expect(ends.reduce((sum, { premium }) => sum + premium.runs, 0) / 20_000).toBeLessThan(0.1);
  });

  test('retreat soon after a long good past, and come back when DAA saves again', () => {
    const [state, random] = [emptyTrial(), createRandom(1)];
    expect(play(state, random, 3000, { cost: 0.3 }).retreat).toBeUndefined();
    expect(play(state, random, 300, { cost: 2 })).toMatchObject({ retreat: 'dearer' });
    expect(play(state, random, 3000, { cost: 0.3 }).retreat).toBeUndefined();
  });

  test('retreat when cheap runs fail more often', () => {
    const status = play(emptyTrial(), createRandom(1), 1500, { cost: 0.3, success: 0.55 });
    expect(status).toMatchObject({ retreat: 'worse', premiumShare: 0.95 });
  });
});

describe('named runs', () => {
  afterEach(() => void vi.useRealTimers());

  test('cost at most 105% when cheap steps double their length', async () => {
    const scenario = { runs: 500, seed: 1, progress: 0.5, priceShare: 0.3 };
    const { arbitrator, costShare } = await simulateLiveRuns(
      (options) => createEngine({ ...options, diversity }),
      scenario,
    );
    expect([(await arbitrator.trial()).retreat, costShare < 1.05]).toEqual(['dearer', true]);
    const untried = (options) => createEngine({ ...options, diversity, trial: { premiumShare: 0 } });
    expect((await simulateLiveRuns(untried, { ...scenario, runs: 60 })).costShare).toBeGreaterThan(1.5);
  });

  test('keep their arm and their bill across replicas, and count once', async () => {
    const values = new Map();
    const swap = async (key, expected, next) => values.get(key) === expected && Boolean(values.set(key, next));
    const store = { get: async (key) => values.get(key), swap };
    const [first, second] = [0, 0.99].map((lot) => pool({ store, random: () => lot }).engine);
    const steps = [await first.step('One', { run: 'secret' }), await second.run().step('Two', { run: 'secret' })];
    expect(steps.map(({ called }) => called)).toEqual([['big'], ['big']]);
    await Promise.all([first.flush(), second.flush()]);
    for (const replica of [first, second]) await replica.report('secret', { success: true });
    const { premium } = await second.trial();
    expect(premium).toMatchObject({ runs: 1, steps: { value: 2 }, success: { value: 1 } });
    expect(premium.costUsd.value).toBeCloseTo(steps[0].costUsd + steps[1].costUsd, 9);
    expect([...values].join()).not.toContain('secret');
  });

  test('go to the premium model while the store is out of reach', async () => {
    const store = { get: () => Promise.reject(new Error('down')), swap: async () => false };
    const { engine } = pool({ store, random: () => 0.99, onWarning() {} });
    expect((await engine.step('One', { run: 'a' })).called).toEqual(['big']);
  });

  test('count their cost once they fall silent, with no outcome', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const { engine } = pool({ random: () => 0.99 });
    await engine.step('One', { run: 'a' });
    vi.setSystemTime(Date.now() + 2 * 3_600_000);
    await engine.step('One', { run: 'b' });
    expect((await engine.trial()).daa).toMatchObject({ runs: 1, success: undefined, steps: { value: 1 } });
  });
});
