import { percentileInterval, resample, weightedSum, type Estimate } from '@daa/stats';
import type { Result, Score } from '../baselines/router.ts';
import { mean } from '@daa/stats';
import { apgr, costWithinOnePoint } from './frontier.ts';

export interface Summary extends Score {
  /** The mean, where every call's latency was recorded. */
  latencyMs?: number;
}

export interface Point extends Summary {
  label: string;
  /** Its accuracy less the premium model's. */
  accuracyGap: Estimate;
}

export interface MethodResult {
  points: Point[];
  /** As a share of the premium model's cost. */
  costWithinOnePoint: Estimate;
  /** DAA's `costWithinOnePoint` less this method's, on the same resamples. Negative when DAA is cheaper. */
  daaGap: Estimate;
  apgr?: number;
}

/** One setting's out-of-fold result on every row. */
export interface Series {
  label: string;
  results: Result[];
}

export function summaryOf(results: readonly Result[]): Summary {
  const latencyMs = mean(results.map((result) => result.latencyMs ?? NaN));
  return {
    accuracy: mean(results.map(({ correct }) => Number(correct))),
    costUsd: mean(results.map(({ costUsd }) => costUsd)),
    ...(!Number.isNaN(latencyMs) && { latencyMs }),
  };
}

export interface Comparison {
  methods: ReadonlyMap<string, readonly Series[]>;
  premium: readonly Result[];
  cheapest: Score;
  /** Rows that are resampled together, since copies of a prompt and steps of a conversation are not independent evidence. */
  groups: readonly (readonly number[])[];
  seed: number;
}

/** Scores every method, one of which must be `daa`, with intervals from one shared set of resamples. */
export function compareMethods({ methods, premium, cheapest, groups, seed }: Comparison): Record<string, MethodResult> {
  const sizes = Float64Array.from(groups, (group) => group.length);
  function resampledScores(results: readonly Result[]): (draws: Float64Array, rows: number) => Score {
    const totals = (field: 'correct' | 'costUsd'): Float64Array =>
      Float64Array.from(groups, (group) => group.reduce((sum, row) => sum + Number(results[row]![field]), 0));
    const [correct, cost] = [totals('correct'), totals('costUsd')];
    return (draws, rows) => ({
      accuracy: weightedSum(correct, draws) / rows,
      costUsd: weightedSum(cost, draws) / rows,
    });
  }
  const scorePremium = resampledScores(premium);
  const scorers = [...methods.values()].map((list) => list.map(({ results }) => resampledScores(results)));
  const worlds = resample(groups.length, seed, (draws) => {
    const rows = weightedSum(sizes, draws);
    const reference = scorePremium(draws, rows);
    return scorers.map((list) => {
      const points = list.map((score) => score(draws, rows));
      const gaps = points.map(({ accuracy }) => accuracy - reference.accuracy);
      return { gaps, cost: costWithinOnePoint(points, reference) };
    });
  });
  const estimate = (value: number, measure: (world: (typeof worlds)[number]) => number): Estimate => ({
    value,
    ...percentileInterval(worlds.map(measure)),
  });

  const reference = summaryOf(premium);
  const summaries = [...methods.values()].map((list) =>
    list.map(({ label, results }) => ({ label, ...summaryOf(results) })),
  );
  const costs = summaries.map((points) => costWithinOnePoint(points, reference));
  const names = [...methods.keys()];
  const daa = names.indexOf('daa');
  const results = summaries.map((points, method): MethodResult => ({
    points: points.map((point, setting) => ({
      ...point,
      accuracyGap: estimate(point.accuracy - reference.accuracy, (world) => world[method]!.gaps[setting]!),
    })),
    costWithinOnePoint: estimate(costs[method]!, (world) => world[method]!.cost),
    daaGap: estimate(costs[daa]! - costs[method]!, (world) => world[daa]!.cost - world[method]!.cost),
    apgr: apgr(points, cheapest, reference),
  }));
  return Object.fromEntries(names.map((name, method) => [name, results[method]!]));
}
