import { hash } from 'node:crypto';
import type { Policy, Trace } from '@daa/spec';
import { escalate } from '@daa/engine';

/** Uniform on [0, 1) and unrelated to how hard the step is, yet the same each time, so that decisions repeat. */
function lotOf({ context, steps }: Trace): number {
  return hash('sha256', [context, ...steps].join('\0'), 'buffer').readUInt32BE() / 2 ** 32;
}

/** Sends a share of steps, drawn by lot, straight to the premium model. */
export function withPremiumShare(decide: Policy['decide'], share = 0): Policy['decide'] {
  if (share === 0) return decide;
  return (state) => {
    const direct = escalate(state, 'premium-share');
    const isDrawn = state.candidates.length === 0 && state.allows(direct.action) && lotOf(state.trace) < share;
    return isDrawn ? direct : decide(state);
  };
}
