import type { Decision, StepState } from '@daa/spec';

export function escalate(state: StepState, reason: string): Decision {
  return { action: { strategy: 'single', model: state.premium }, reason, final: true };
}

/** The economy models that may be asked now, the cheapest first. Unpriced ones come last, in the pool's order. */
export function economyOf({ offers, premium }: StepState): string[] {
  const costOf = (name: string): number => offers.get(name)?.expectedCostUsd ?? Number.MAX_VALUE;
  return [...offers.keys()].filter((name) => name !== premium).sort((first, second) => costOf(first) - costOf(second));
}
