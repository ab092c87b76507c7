import { costWeightLabel } from '@daa/router';
import { COST_WEIGHTS, type Attempt, type Dataset, type Outcome, type Row } from '@daa/router/fit';
import { mean } from '@daa/stats';
import type { Split } from '../certify/split.ts';

/** Models are named by their place in `Dataset.models`. */
export const PREMIUM = 0;

export interface Result extends Pick<Outcome, 'costUsd' | 'latencyMs'> {
  /** Or the share of several trials that were right. */
  correct: boolean | number;
}

/** One setting of a method, tuned and ready for unseen questions. */
export interface Router {
  label: string;
  route(row: Row): Result;
}

/** Tunes a method on the training rows. Every fold must get the same settings in the same order. */
export type Baseline = (dataset: Dataset, training: readonly Row[], split?: Split) => Router[];

/** A model's first answer. Where none was recorded, the premium model has to answer instead. */
export function attemptOf(row: Row, model: number): Attempt {
  return row.attempts[model]![0] ?? row.attempts[PREMIUM]![0]!;
}

/** The result of making calls in turn. The calls of one round are made at once. */
export function resultOf(rounds: readonly (readonly Attempt[])[], chosen: Attempt, judgeCostUsd: number): Result {
  let [costUsd, latencyMs] = [judgeCostUsd, 0];
  for (const round of rounds) {
    for (const attempt of round) costUsd += attempt.costUsd;
    latencyMs += Math.max(0, ...round.map((attempt) => attempt.latencyMs ?? NaN));
  }
  return { correct: chosen.correct, costUsd, latencyMs: Number.isNaN(latencyMs) ? undefined : latencyMs };
}

export interface Score {
  accuracy: number;
  costUsd: number;
}

export function scoreOfModel(rows: readonly Row[], model: number): Score {
  const attempts = rows.map((row) => attemptOf(row, model));
  return {
    accuracy: mean(attempts.map(({ correct }) => Number(correct))),
    costUsd: mean(attempts.map(({ costUsd }) => costUsd)),
  };
}

/** One router for each of the cost weights that DAA is fitted with. `choose` picks the option worth most at it. */
export function forEachCostWeight(
  training: readonly Row[],
  build: (choose: <Option extends Score>(options: readonly Option[]) => Option) => Router['route'],
): Router[] {
  const costUnit = scoreOfModel(training, PREMIUM).costUsd || 1;
  return COST_WEIGHTS.map((costWeight) => {
    const value = ({ accuracy, costUsd }: Score): number => accuracy - (costWeight * costUsd) / costUnit;
    const route = build((options) => options.reduce((best, option) => (value(option) > value(best) ? option : best)));
    return { label: costWeightLabel(costWeight), route };
  });
}
