import { costOf, recordedUsage, type Offer } from '@daa/spec';
import type { Router } from '../file/policy-file.ts';
import { LEAST_COST } from '../forecast/predict.ts';
import type { Situation } from '../plan/situation.ts';

/** Discounts and rounding move a mean cost this far with no change of price, so the decisions stay as they were tested. */
const TOLERATED_FACTOR = 1.25;

/** By the team's models. */
export interface Repricing {
  /** Of a mean call, as a share of the premium model's. */
  costs: number[];
  /** How many times what it was in training that is. */
  factors: number[];
}

/** Prices the training's tokens at today's rates. Undefined when nothing has changed, or the rates are unknown. */
export function repricingOf({ team, meanCalls }: Router, offers: ReadonlyMap<string, Offer>): Repricing | undefined {
  const today = meanCalls.map((call, model) => {
    const price = offers.get(team[model]!)?.price;
    return price && call.inputTokens + call.outputTokens > 0 ? costOf(price, recordedUsage(call)) : undefined;
  });
  const [premiumUsd] = today;
  if (premiumUsd === undefined) return undefined;
  const before = meanCalls.map(({ costUsd }) => costUsd / meanCalls[0]!.costUsd);
  const costs = today.map((usd, model) =>
    usd === undefined ? before[model]! : (usd + Number.EPSILON) / (premiumUsd + Number.EPSILON),
  );
  const factors = costs.map((cost, model) => (cost + LEAST_COST) / (before[model]! + LEAST_COST));
  const hasChanged = factors.some((factor) => Math.max(factor, 1 / factor) > TOLERATED_FACTOR);
  return hasChanged ? { costs, factors } : undefined;
}

export function repriced(situation: Situation, { factors }: Repricing): Situation {
  const models = situation.forecast.models.map((model, place) => ({ ...model, cost: model.cost * factors[place]! }));
  return { ...situation, forecast: { ...situation.forecast, models } };
}

/** Whether a cheap model has come to cost as much as the premium one. */
export function isPricedOut({ costs, factors }: Repricing, model: number): boolean {
  return costs[model]! >= 1 && factors[model]! > TOLERATED_FACTOR;
}
