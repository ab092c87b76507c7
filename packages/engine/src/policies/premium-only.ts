import type { Policy } from '@daa/spec';
import { escalate } from './moves.ts';

/** Asks the premium model every time. */
export const premiumOnlyPolicy: Policy = {
  name: 'premium-only',
  decide: (state) => escalate(state, 'premium-only'),
};
