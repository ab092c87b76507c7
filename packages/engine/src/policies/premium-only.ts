import type { Decision, Policy, StepState } from '@daa/spec';

export function escalate(state: StepState, reason: string): Decision {
  return { action: { strategy: 'single', model: state.premium }, reason, final: true };
}

/** Asks the premium model every time. */
export const premiumOnlyPolicy: Policy = {
  name: 'premium-only',
  decide: (state) => escalate(state, 'premium-only'),
};
