import type { LossAccount } from './account.ts';
import type { SettingEstimate, Rung } from './estimate.ts';
import { ADVANCE_STEPS } from './state.ts';
import type { SteeringPlan } from './planner.ts';

/** Where the premium model serves, a probe needs no audit, so more steps get one. */
export const PROBE_RATE_AT_TOP = 0.2;
/** Probes may cost this share of what the premium model alone would. */
const PROBE_SHARE = 0.015;
/** The share of probes that try a few settings by lot, however hopeless they look, in case that has changed. */
const BLIND_PROBES = { share: 0.05, shareAtTop: 0.3, settings: 3 };
const STANDARD_ERRORS_OF_HOPE = 1.5;
const MAX_SETTINGS_PROBED = 16;

export function canAffordProbes({ probeUsd, premiumUsd, steps }: LossAccount): boolean {
  return probeUsd <= PROBE_SHARE * premiumUsd * Math.max(1, ADVANCE_STEPS / steps);
}

/** The settings, other than the one that served, that might yet prove better than the plan's. The likeliest first. */
export function settingsToProbe(plan: SteeringPlan, served: Rung | undefined, random: () => number): Rung[] {
  const others = plan.estimates.filter(({ rung }) => rung !== served);
  if (random() < (plan.cheaperShare > 0 || plan.safer.estimate ? BLIND_PROBES.share : BLIND_PROBES.shareAtTop)) {
    const first = Math.floor(random() * others.length);
    return [...others.slice(first), ...others.slice(0, first)].slice(0, BLIND_PROBES.settings).map(({ rung }) => rung);
  }
  const price = ({ cost, lost, won, standardError }: SettingEstimate, hope = STANDARD_ERRORS_OF_HOPE): number =>
    cost + plan.priceOfLoss * (lost - won - hope * standardError);
  const toBeat = Math.max(...[plan.safer, plan.cheaper].map(({ estimate }) => (estimate ? price(estimate, 0) : 1)));
  return others
    .filter((each) => price(each) <= toBeat)
    .sort((first, second) => price(first) - price(second))
    .slice(0, MAX_SETTINGS_PROBED)
    .map(({ rung }) => rung);
}
