import { fitForecast, trialCounts } from './forecast-fit.ts';
import { bestFixedLadders } from './ladder-fit.ts';
import { fitPlanner } from './plan-fit.ts';
import { ladderPolicy, type Rung, type RunPolicy } from './policy-file.ts';
import type { TaskRow } from './replay.ts';
import { triesOf } from './state.ts';

/** What the premium model's mean cost is worth, in tasks solved. */
export const RUN_COST_WEIGHTS: readonly number[] = [0.01, 0.03, 0.07, 0.13, 0.22, 0.33, 0.45, 0.65, 1, 2, 5, 15];

/** Probes are the first rungs of the setting that is this many places thriftier. */
const PROBE_REACH = 4;

/** The policies that validation picks from, at one cost weight. Where probes would change nothing, they are the planner. */
export type Candidates = Record<'fixed' | 'planner' | 'oneProbe' | 'twoProbes', RunPolicy>;

/** A plan sees no value in what a cheap attempt reveals. But a high cost, or a second model's failure, casts doubt on a pass. */
function withProbes(policy: RunPolicy, probes: readonly Rung[]): RunPolicy {
  const { ladder, planner } = policy;
  const rest = ladder.filter(({ model }, place) => triesOf(model, ladder.slice(0, place)) >= triesOf(model, probes));
  return { ...policy, ladder: [...probes, ...rest], planner: { ...planner!, probes: probes.length } };
}

/** Keeps the forecasts of the ladder's models only. */
function trimmed(policy: RunPolicy): RunPolicy {
  const planner = policy.planner!;
  const models = planner.forecast.models.filter(({ model }) => triesOf(model, policy.ladder) > 0);
  return { ...policy, planner: { ...planner, forecast: { ...planner.forecast, models } } };
}

export function fitCandidates(rows: readonly TaskRow[], premium: string, budgetUsd: number | undefined): Candidates[] {
  const maxTries = trialCounts(rows);
  const models = [...maxTries.keys()];
  const forecast = fitForecast(rows, models, premium);
  const ladders = bestFixedLadders(rows, models, premium, RUN_COST_WEIGHTS);
  const planners = RUN_COST_WEIGHTS.map((costWeight, setting) => ({
    ...fitPlanner(forecast, ladders[setting]!, { premium, costWeight, maxTries }),
    budgetUsd,
  }));
  const plannedOf = ({ ladder }: RunPolicy): Rung[] => ladder.filter(({ spare }) => !spare);
  return planners.map((plain, setting) => {
    const thriftier = planners[Math.min(setting + PROBE_REACH, planners.length - 1)]!;
    // A check that never passes a bad run leaves no doubt to settle.
    const cheap = forecast.check.misses > 0 ? plannedOf(thriftier).filter(({ model }) => model !== premium) : [];
    const planner = trimmed(plain);
    const startsSo = cheap.length === 0 || cheap[0]!.model === plannedOf(plain)[0]!.model;
    const oneProbe = startsSo ? planner : trimmed(withProbes(plain, cheap.slice(0, 1)));
    const twoProbes = cheap.length < 2 ? oneProbe : trimmed(withProbes(plain, cheap.slice(0, 2)));
    return { fixed: { ...ladderPolicy(ladders[setting]!, premium), budgetUsd }, planner, oneProbe, twoProbes };
  });
}
