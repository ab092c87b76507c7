import { setImmediate } from 'node:timers/promises';
import { createRandom } from '@daa/spec';
import { groupedFolds, mean, standardError } from '@daa/stats';
import { fitForecast, meanCostOf, trialsOf } from './forecast-fit.ts';
import { bestFixedLadders } from './ladder-fit.ts';
import { fitNetwork } from './network-fit.ts';
import { fitPlanner } from './plan-fit.ts';
import { ladderPolicy, type RunPolicy } from './policy-file.ts';
import { replayRuns, type RunOutcome, type TaskRow } from './replay.ts';

export { meanCostOf, trialsOf } from './forecast-fit.ts';
export { bestFixedLadders } from './ladder-fit.ts';
export { replayRuns, type RunOutcome, type TaskRow, type Trial } from './replay.ts';

/** What the premium model's mean cost is worth, in tasks solved. */
export const RUN_COST_WEIGHTS: readonly number[] = [0.01, 0.03, 0.07, 0.13, 0.22, 0.33, 0.45, 0.65, 1, 2, 5, 15];

const FOLDS = 3;
/** How many settings away a probe may be borrowed from. */
const PROBE_REACH = 3;
const MIN_PPO_TASKS = 100;
/** The standard errors by which each rival must beat the plain planner. */
const LADDER_LEAD = 1;
const PROBE_LEAD = 1;
const NETWORK_LEAD = 2;
/** A few tasks that differ by cents have a tiny standard error, and prove nothing. */
const LEAST_LEAD = 0.005;

export interface RunFitOptions {
  premium: string;
  budgetUsd?: number;
  seed: number;
}

export interface FittedRunPolicy {
  policy: RunPolicy;
  kind: 'fixed ladder' | 'planner' | 'planner with PPO';
  /** On each row, by a policy that was fitted without it. */
  validation: RunOutcome[];
}

/** The models that can be judged on these rows, with the number of trials that most rows have of each. */
export function trialCounts(rows: readonly TaskRow[]): Map<string, number> {
  const models = [...new Set(rows.flatMap(({ trials }) => [...trials.keys()]))].sort();
  return new Map(
    models.map((model) => {
      const counts = rows.map((row) => trialsOf(row, model).length).filter((count) => count > 0);
      return [model, counts.sort((first, second) => first - second)[Math.floor((counts.length - 1) / 2)]!];
    }),
  );
}

/** Whether the rival's outcomes are worth more than the planner's, by `errors` standard errors. */
function leads(rival: RunOutcome[], planned: RunOutcome[], weightPerUsd: number, errors: number): boolean {
  const valueOf = ({ success, costUsd }: RunOutcome): number => success - weightPerUsd * costUsd;
  const gaps = rival.map((outcome, row) => valueOf(outcome) - valueOf(planned[row]!));
  return mean(gaps) > LEAST_LEAD + errors * standardError(gaps);
}

function fitCandidates(
  rows: readonly TaskRow[],
  { premium, budgetUsd }: RunFitOptions,
): { fixed: RunPolicy; planned: RunPolicy }[] {
  const maxTries = trialCounts(rows);
  const models = [...maxTries.keys()];
  const forecast = fitForecast(rows, models, premium);
  const ladders = bestFixedLadders(rows, models, premium, RUN_COST_WEIGHTS);
  const firstOf = ({ ladder }: RunPolicy): string => ladder.find(({ spare }) => !spare)!.model;
  const planners: RunPolicy[] = [];
  for (const [setting, costWeight] of [...RUN_COST_WEIGHTS.entries()].reverse()) {
    const planner = (probe?: string): RunPolicy => ({
      ...fitPlanner(forecast, ladders[setting]!, { premium, costWeight, maxTries, probe }),
      budgetUsd,
    });
    const plain = (planners[setting] = planner());
    // A plan sees no value in what an attempt's cost will reveal. A replay does, so a thriftier setting's start is tried.
    const starts = planners.slice(setting + 1, setting + 1 + PROBE_REACH).map(firstOf);
    const probe = starts.find((model) => model !== firstOf(plain));
    if (probe === undefined || forecast.check.misses === 0) continue;
    const probing = planner(probe);
    const weightPerUsd = costWeight / forecast.premiumCostUsd;
    if (leads(replayRuns(probing, rows), replayRuns(plain, rows), weightPerUsd, PROBE_LEAD))
      planners[setting] = probing;
  }
  return planners.map((planned, setting) => ({
    planned,
    fixed: { ...ladderPolicy(ladders[setting]!, premium), budgetUsd },
  }));
}

/** One policy for each cost weight: the planner, unless the fixed ladder or the PPO network validates better. */
export async function fitRunPolicies(rows: readonly TaskRow[], options: RunFitOptions): Promise<FittedRunPolicy[]> {
  const random = createRandom(options.seed);
  const folds = groupedFolds(
    rows.map(({ group }) => group),
    FOLDS,
    random,
  );
  const validated = RUN_COST_WEIGHTS.map(() => ({ fixed: [] as RunOutcome[], planned: [] as RunOutcome[] }));
  const premiumCostUsd = meanCostOf(rows, options.premium);
  const weights = RUN_COST_WEIGHTS.map((costWeight) => costWeight / premiumCostUsd);
  const withNetwork = (policy: RunPolicy): RunPolicy => ({ ...policy, planner: { ...policy.planner!, network } });

  let network: Awaited<ReturnType<typeof fitNetwork>>;
  const networkLeads = RUN_COST_WEIGHTS.map(() => false);
  for (let fold = 0; fold < FOLDS; fold++) {
    const places = [...rows.keys()].filter((row) => folds.of[row] === fold);
    const [test, training] = [places.map((row) => rows[row]!), rows.filter((_, row) => folds.of[row] !== fold)];
    const candidates = fitCandidates(training, options);
    const triesPpo = fold === 0 && rows.length >= MIN_PPO_TASKS;
    if (triesPpo)
      network = await fitNetwork(
        candidates.map(({ planned }) => planned),
        training,
        random,
      );
    candidates.forEach((policies, setting) => {
      for (const name of ['fixed', 'planned'] as const)
        replayRuns(policies[name], test).forEach(
          (outcome, index) => (validated[setting]![name][places[index]!] = outcome),
        );
      if (!triesPpo || !network) return;
      const planned = places.map((row) => validated[setting]!.planned[row]!);
      networkLeads[setting] = leads(
        replayRuns(withNetwork(policies.planned), test),
        planned,
        weights[setting]!,
        NETWORK_LEAD,
      );
    });
    await setImmediate();
  }

  return fitCandidates(rows, options).map((policies, setting): FittedRunPolicy => {
    const { fixed, planned } = validated[setting]!;
    if (leads(fixed, planned, weights[setting]!, LADDER_LEAD))
      return { policy: policies.fixed, kind: 'fixed ladder', validation: fixed };
    return networkLeads[setting]
      ? { policy: withNetwork(policies.planned), kind: 'planner with PPO', validation: planned }
      : { policy: policies.planned, kind: 'planner', validation: planned };
  });
}
