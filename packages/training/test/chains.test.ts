import { createRandom } from '@daa/spec';
import { expect, it } from 'vitest';
import { drawChains, runChains } from '../src/chains/chain.ts';
import { compareChains } from '../src/index.ts';
import { kindEncoder, PREMIUM, recordMixedWork } from './mixed-work.ts';

const careful = { right: 1, cost: 2 };
const easy = [careful, { right: 1, cost: 1 }];
const hard = [careful, { right: 0, cost: 1 }];

it('counts a chain as a success only if every step is right and the budget holds', () => {
  const chains = [
    [easy, easy, easy],
    [hard, easy, easy],
  ];
  const rules = { steps: 3, budget: 4 };
  expect(runChains(chains, rules, () => 1)).toEqual({ success: 0.5, overspent: 0, cost: 3 });
  expect(runChains(chains, rules, () => 0)).toEqual({ success: 0, overspent: 1, cost: 6 });
  expect(runChains(chains, rules, ({ step }) => (step === 0 ? 0 : 1))).toEqual({ success: 1, overspent: 0, cost: 4 });
});

it('never repeats a question within a chain', () => {
  for (const chain of drawChains([[], [], [], []], 4, 20, createRandom(1))) expect(new Set(chain).size).toBe(4);
});

it('reports each way of pacing on held-out chains', async () => {
  const options = { premium: PREMIUM, encoder: kindEncoder, steps: [5], budgetShare: 0.5 };
  const { questions, chains } = await compareChains(recordMixedWork(450), options);
  const [{ methods, ppoGain, budgetUsd }] = chains;
  expect(questions).toEqual({ fitted: 300, heldOut: 150 });
  expect(budgetUsd).toBeCloseTo(0.025, 2);
  expect(methods.premium.overspent).toBe(0);
  expect(methods.ppo.success).toBeGreaterThan(0.5);
  expect(methods.ppo.costUsd).toBeLessThan(budgetUsd);
  expect(ppoGain.fixed.value).toBeCloseTo(methods.ppo.success - methods.fixed.success, 10);
});

it('says how many questions a length of chain needs', async () => {
  await expect(compareChains(recordMixedWork(50), { premium: PREMIUM })).rejects.toThrow(/20 steps .* at least 300/);
});
