import { hash } from 'node:crypto';
import { escalate } from '@daa/engine';
import type { Setting, Trace } from '@daa/spec';

/** Uniform on [0, 1) and unrelated to how hard the step is, yet the same each time, so that decisions repeat. */
function lotOf({ context, steps }: Trace): number {
  return hash('sha256', [context, ...steps].join('\0'), 'buffer').readUInt32BE() / 2 ** 32;
}

/** Sends a share of steps, drawn by lot, straight to the premium model. */
export function withPremiumShare(setting: Setting, share: number): Setting {
  if (share === 0) return setting;
  return {
    name: `${setting.name}, ${Math.round(100 * share)}% premium`,
    cost: share + (1 - share) * setting.cost,
    loss: (1 - share) * setting.loss,
    decide: (state) =>
      state.candidates.length === 0 && lotOf(state.trace) < share
        ? escalate(state, 'premium-share')
        : setting.decide(state),
  };
}
