import type { CallRecord, DecisionRecord, Model } from '@daa/spec';

/** What a cheap call is taken to cost, as a share of a premium call, where prices are unknown or all zero. */
export const ASSUMED_COST_SHARE = 0.1;

/** Prices the calls that are made for one request, so that settings can be compared even where a model has no price. */
export interface RequestPrices {
  premiumUsd: number;
  /** True when the amounts are in assumed units, or some of them are assumed. */
  isUnpriced: boolean;
  costOf(calls: readonly CallRecord[]): number;
}

export function pricesOf({ premiumCostUsd, costUsd }: DecisionRecord, premium: Model): RequestPrices {
  const isPriced = premiumCostUsd !== undefined && (premiumCostUsd > 0 || !!premium.price?.output);
  const premiumUsd = isPriced ? premiumCostUsd : 1;
  const assumed = ({ model }: CallRecord): number => premiumUsd * (model === premium.name ? 1 : ASSUMED_COST_SHARE);
  return {
    premiumUsd,
    isUnpriced: !isPriced || costUsd === undefined,
    costOf: (calls) => calls.reduce((sum, call) => sum + ((isPriced ? call.costUsd : undefined) ?? assumed(call)), 0),
  };
}
