import type { Random } from '@daa/spec';
import type { SimView } from './episode.ts';
import { ACTION_COUNT, ACTIONS } from './settings.ts';

/** Chooses one of `ACTIONS`. */
export type SimPolicy = (view: SimView, random: Random) => number;

export type Baseline = 'economy' | 'premium' | 'hybrid' | 'random' | 'alwaysVerify';

export const BASELINES: Readonly<Record<Baseline, SimPolicy>> = {
  economy: () => ACTIONS.economy,
  premium: () => ACTIONS.premium,
  hybrid: () => ACTIONS.hybrid,
  random: (_view, random) => random.integer(ACTION_COUNT),
  alwaysVerify: () => ACTIONS.verify,
};

/** Uses the economy team, and verifies when the divergence passes the threshold. It never sees the true error. */
export function divergenceRule(threshold: number): SimPolicy {
  return (view) => (view.divergence() > threshold ? ACTIONS.verify : ACTIONS.economy);
}
