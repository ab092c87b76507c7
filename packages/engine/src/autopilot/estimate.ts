import type { Setting } from '@daa/spec';
import type { KindRecord } from './kind-record.ts';

/** A setting as the autopilot holds it for one kind of work. */
export interface Rung extends Setting {
  /** How many audits its stated loss is worth. */
  weight: number;
  /** True if it may serve before it has a record of its own. */
  isTrusted: boolean;
  isTrained: boolean;
}

/** What a setting is expected to do on a step. Costs are shares of the premium model's. */
export interface SettingEstimate {
  rung: Rung;
  cost: number;
  /** The chances of serving a cheap answer, of a loss and of a win. */
  cheap: number;
  lost: number;
  won: number;
  /** Of `lost - won`. */
  standardError: number;
  mayServe: boolean;
}

/** What a stated loss is worth on work that it was not measured on. */
export const WEIGHT_OF_GUESS = 10;
const WEIGHT_TO_SERVE = 50;
const WEIGHT_OF_STATED_COST = 10;
/** The share of cheap answers that are taken to be wins, each matched by a loss, until audits say. */
const ASSUMED_WINS = 0.02;

export function estimateOf(rung: Rung, kind: KindRecord): SettingEstimate {
  const { weight = 0, cheap = 0, lost = 0, won = 0, costUsd = 0, premiumUsd = 0 } = kind.settings[rung.name] ?? {};
  const blend = (seen: number, stated: number, worth: number): number => (seen + worth * stated) / (weight + worth);
  const statedCheap = Math.min(1, Math.max(0, 1.05 - rung.cost));
  const worth = Math.max(Math.min(rung.weight, WEIGHT_OF_GUESS), rung.weight / 2 ** kind.halvings);
  // Costs are seen on every step, so the stated one soon gives way altogether.
  const worthOfCost = WEIGHT_OF_STATED_COST * Math.max(0, 1 - weight / WEIGHT_TO_SERVE);
  const wins = ASSUMED_WINS * statedCheap;
  const rates = {
    lost: blend(lost, wins + Math.max(0, rung.loss), worth),
    won: blend(won, wins + Math.max(0, -rung.loss), worth),
  };
  return {
    rung,
    cost: blend(premiumUsd > 0 ? (weight * costUsd) / premiumUsd : weight, rung.cost, worthOfCost),
    cheap: blend(cheap, statedCheap, worthOfCost),
    ...rates,
    standardError: Math.sqrt((rates.lost + rates.won + 1 / (weight + worth)) / (weight + worth)),
    mayServe: weight >= WEIGHT_TO_SERVE || (rung.isTrusted && kind.alarms === 0),
  };
}
