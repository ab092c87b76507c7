import type { Policy } from '@daa/spec';
import { economyOf, escalate } from './moves.ts';

/** The economy team drafts every step, and the premium model confirms a draft or corrects it. */
export const hybridPolicy: Policy = {
  name: 'hybrid',
  decide: () => ({ action: { strategy: 'hybrid' }, reason: 'always' }),
};

/** The cheapest model answers, and the verifier alone decides whether that stands. For verifiers that are strong. */
export const verifyPolicy: Policy = {
  name: 'verify',
  decide(state) {
    const [draft] = state.candidates;
    const [cheapest] = economyOf(state);
    if (draft && !draft.fault) return { action: { strategy: 'verify', candidate: 0 }, reason: 'always' };
    if (draft || cheapest === undefined) return escalate(state, 'no-draft');
    return { action: { strategy: 'single', model: cheapest }, reason: 'draft' };
  },
};
