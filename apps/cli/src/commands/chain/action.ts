import { formatPercent, formatUsd } from '@daa/report';
import { readRecording } from '@daa/spec/files';
import { caveatsOf, compareChains, type ChainComparison, type Estimate } from '@daa/training';
import { loadServingParts } from '../../config/serving.ts';
import { print, table, withProgress } from '../../output.ts';
import type { ChainFlags } from './define.ts';

const LABELS = {
  fixed: 'Best fixed policy',
  rule: 'Budget rule',
  ppo: 'PPO',
  premium: 'Premium only, with no budget',
} as const;

export async function chain(recording: string, flags: ChainFlags): Promise<void> {
  const { premium, steps, budget, seed } = flags;
  const parts = await loadServingParts(flags);
  const questions = await readRecording(recording);
  const comparison = await withProgress('Chaining', (onProgress) =>
    compareChains(questions, { premium, steps, budgetShare: budget / 100, seed, onProgress, ...parts }),
  );
  print(flags, comparison, describe);
}

function describeGain({ value, low, high }: Estimate): string {
  const points = (fraction: number): string => (100 * fraction).toFixed(1);
  return `${points(value)} points (95% interval ${points(low)} to ${points(high)})`;
}

function describe(comparison: ChainComparison): string {
  const sections = comparison.chains.map(({ steps, budgetUsd, methods, ppoGain }) => {
    const rows = Object.entries(methods).map(([name, { success, overspent, costUsd }]) => [
      LABELS[name as keyof typeof LABELS],
      formatPercent(success),
      formatPercent(overspent),
      formatUsd(costUsd),
    ]);
    return [
      table([`${steps} steps, ${formatUsd(budgetUsd)} budget`, 'Succeeded', 'Overspent', 'Cost'], rows),
      `PPO gains ${describeGain(ppoGain.fixed)} on the fixed policy,`,
      `and ${describeGain(ppoGain.rule)} on the budget rule.`,
    ].join('\n');
  });
  return [
    `These are chained recordings of ${comparison.questions.heldOut} held-out questions, not agent runs.`,
    ...caveatsOf(comparison),
    ...sections,
  ].join('\n\n');
}
