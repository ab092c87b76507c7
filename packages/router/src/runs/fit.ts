import { setImmediate } from 'node:timers/promises';
import { createRandom } from '@daa/spec';
import { groupedFolds, mean, standardError } from '@daa/stats';
import { fitCandidates, RUN_COST_WEIGHTS, type Candidates } from './candidates.ts';
import { meanCostOf } from './forecast-fit.ts';
import { fitNetwork } from './network-fit.ts';
import type { RunPolicy } from './policy-file.ts';
import { replayRuns, type RunOutcome, type TaskRow } from './replay.ts';

export { RUN_COST_WEIGHTS } from './candidates.ts';
export { meanCostOf, trialCounts } from './forecast-fit.ts';
export { bestFixedLadders } from './ladder-fit.ts';
export { replayRuns, type RunOutcome, type TaskRow, type Trial } from './replay.ts';

const FOLDS = 3;
const MIN_PPO_TASKS = 100;

/**
 * What each rival must lead by in validation: some value, since a few tasks that differ by cents prove nothing, and
 * some standard errors. The planner is smoothed and varies least, so the rivals that vary more must show more.
 */
const LEADS = {
  oneProbe: { value: 0.002, errors: 0 },
  twoProbes: { value: 0.002, errors: 0 },
  fixed: { value: 0.005, errors: 1 },
  network: { value: 0.005, errors: 2 },
};

export interface RunFitOptions {
  premium: string;
  budgetUsd?: number;
  seed: number;
}

export interface FittedRunPolicy {
  policy: RunPolicy;
  kind: 'fixed ladder' | 'planner' | 'planner with PPO';
  /** On each row, by a policy of the same make that was fitted without it, and that has no network. */
  validation: RunOutcome[];
}

/** One policy for each cost weight: the planner, unless probes, the fixed ladder or the PPO network validate better. */
export async function fitRunPolicies(
  rows: readonly TaskRow[],
  { premium, budgetUsd, seed }: RunFitOptions,
): Promise<FittedRunPolicy[]> {
  const random = createRandom(seed);
  const folds = groupedFolds(
    rows.map(({ group }) => group),
    FOLDS,
    random,
  );
  const inside = (fold: number): TaskRow[] => rows.filter((_, row) => folds.of[row] === fold);
  const outside = (fold: number): TaskRow[] => rows.filter((_, row) => folds.of[row] !== fold);
  const byFold = Array.from({ length: FOLDS }, (_, fold) => fitCandidates(outside(fold), premium, budgetUsd));
  const planners = byFold[0]!.map(({ planner }) => planner);
  const network = rows.length >= MIN_PPO_TASKS ? await fitNetwork(planners, outside(0), random) : undefined;
  const withNetwork = (policy: RunPolicy): RunPolicy => ({ ...policy, planner: { ...policy.planner!, network } });
  const premiumCostUsd = meanCostOf(rows, premium);

  const fitted: FittedRunPolicy[] = [];
  for (const [setting, candidates] of fitCandidates(rows, premium, budgetUsd).entries()) {
    const replays = new Map<RunPolicy, RunOutcome[]>();
    const validate = (name: keyof Candidates): RunOutcome[][] =>
      byFold.map((settings, fold) => {
        const policy = settings[setting]![name];
        if (!replays.has(policy)) replays.set(policy, replayRuns(policy, inside(fold)));
        return replays.get(policy)!;
      });
    function leads(rival: keyof typeof LEADS, outcomes: RunOutcome[], best: RunOutcome[]): boolean {
      const valueOf = ({ success, costUsd }: RunOutcome): number =>
        success - (RUN_COST_WEIGHTS[setting]! * costUsd) / premiumCostUsd;
      const gaps = outcomes.map((outcome, row) => valueOf(outcome) - valueOf(best[row]!));
      return mean(gaps) > LEADS[rival].value + LEADS[rival].errors * standardError(gaps);
    }

    const best = (['oneProbe', 'twoProbes', 'fixed'] as const).reduce<keyof Candidates>(
      (held, rival) => (leads(rival, validate(rival).flat(), validate(held).flat()) ? rival : held),
      'planner',
    );
    const usesNetwork =
      network &&
      best !== 'fixed' &&
      leads('network', replayRuns(withNetwork(byFold[0]![setting]![best]), inside(0)), validate(best)[0]!);
    const queues = validate(best).map((outcomes) => outcomes.values());
    fitted.push({
      policy: usesNetwork ? withNetwork(candidates[best]) : candidates[best],
      kind: best === 'fixed' ? 'fixed ladder' : usesNetwork ? 'planner with PPO' : 'planner',
      validation: folds.of.map((fold) => queues[fold]!.next().value!),
    });
    await setImmediate();
  }
  return fitted;
}
