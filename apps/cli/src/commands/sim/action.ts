import { writeAtomically } from '@daa/io';
import { formatPercent } from '@daa/report';
import { BASELINES, evaluatePolicy, solveOptimum, type SimOptions, type SimPolicy, type Summary } from '@daa/sim';
import { print, table, withProgress } from '../../output.ts';
import { checkpointing } from './checkpoint-file.ts';
import type { SimFlags } from './define.ts';
import { SUMMARY_HEAD, summaryCells } from './summary-table.ts';
import { heldOutSeeds, SIM_HYPERPARAMETERS, trainInSimulator } from './train.ts';

export async function sim(flags: SimFlags): Promise<void> {
  const { preset, lambda: costWeight, state, domain, without, verifyAbove, seed, steps, episodes } = flags;
  // The forced verification is part of DAA, so the policies beside it run without.
  const shared: SimOptions = { preset, costWeight, state, domain, without };
  const options = { ...shared, verifyAbove };
  const checkpoints = await checkpointing(flags, options);

  const { policy, weights, history, backend } = await withProgress('Training', (onProgress) =>
    trainInSimulator(options, {
      seed,
      totalSteps: steps,
      hyperparameters: SIM_HYPERPARAMETERS[flags.hyperparameters],
      backend: flags.backend,
      onUpdate: (log) => onProgress(Math.min(log.steps, steps), steps),
      ...checkpoints,
    }),
  );
  if (flags.out) await writeAtomically(flags.out, `${JSON.stringify(weights)}\n`);

  const sample = { episodes, seed: heldOutSeeds(seed).test };
  const optimum = solveOptimum(shared);
  const contenders: Record<string, SimPolicy> = { ppo: policy, optimum: optimum.policy, ...BASELINES };
  const policies = await withProgress('Evaluating', (onProgress) =>
    Object.fromEntries(
      Object.entries(contenders).map(([name, contender], index, all) => {
        onProgress(index, all.length);
        return [name, evaluatePolicy(contender, name === 'ppo' ? options : shared, sample)];
      }),
    ),
  );

  const result = {
    ...options,
    seed,
    episodes,
    policies,
    exactOptimum: optimum.expected,
    training: { backend, history },
  };
  print(flags, result, () => describe(flags, policies));
}

function describe(flags: SimFlags, policies: Record<string, Summary>): string {
  const rows = Object.entries(policies).map(([name, summary]) => [name, ...summaryCells(summary)]);
  const [earned, best] = [policies.ppo!.reward, policies.optimum!.reward];
  return [
    `Simulated: ${flags.preset} preset, ${flags.domain} domain, ${flags.state} state, cost weight ${flags.lambda}.`,
    table(['Policy', ...SUMMARY_HEAD], rows),
    `Means over ${flags.episodes.toLocaleString('en-US')} held-out episodes, with 95% margins.`,
    earned > 0 && `PPO earns ${formatPercent(earned / best)} of the optimum's reward.`,
    flags.out && `Wrote ${flags.out}.`,
    flags.out && flags.state === 'paper' && 'It reads the true error. For live use, train with --state deployable.',
  ]
    .filter(Boolean)
    .join('\n');
}
