import { estimateOf, type SettingEstimate, type Rung } from './estimate.ts';
import type { KindRecord } from './kind-record.ts';
import { kindIn, type AutopilotState } from './state.ts';
import { mixOf, outlookOf, unmixed, type SettingMix } from './setting-mix.ts';
import type { SharedState } from './shared.ts';

export interface Kind {
  id: string;
  label: string;
  /** The settings that may serve it, without the premium model alone. */
  rungs: readonly Rung[];
}

export interface SteeringPlan extends SettingMix {
  leastRate: number;
  estimates: readonly SettingEstimate[];
}

/** A plan lasts for this share of the steps that came before it, within limits. */
const PLAN_LIFE = { shareOfPast: 0.05, most: 200 };

/** A trusted setting serves a kind's first steps, unless it looks to lose this many times the allowance. */
const PROBATION = { steps: 100, allowances: 2 };

/** Keeps a current plan for each kind of work. */
export class Planner {
  readonly #shared: SharedState<AutopilotState>;
  readonly #sampleRate: number;
  readonly #plans = new Map<string, SteeringPlan>();
  #expiry = 0;

  constructor(shared: SharedState<AutopilotState>, sampleRate: number) {
    [this.#shared, this.#sampleRate] = [shared, sampleRate];
  }

  /** Call it when something was found that the plans should not wait for. */
  expire(): void {
    this.#expiry = 0;
  }

  planFor(kind: Kind, inFlight: () => number[]): SteeringPlan {
    const { steps } = this.#shared.state.total;
    if (steps >= this.#expiry) {
      this.#plans.clear();
      this.#expiry = steps + Math.min(PLAN_LIFE.most, Math.ceil(PLAN_LIFE.shareOfPast * steps));
    }
    if (!this.#plans.has(kind.id)) this.#plans.set(kind.id, this.#plan(kind, inFlight()));
    return this.#plans.get(kind.id)!;
  }

  #plan(kind: Kind, inFlight: number[]): SteeringPlan {
    const state = this.#shared.state;
    const record = kindIn(state, kind);
    const { auditPrice, account } = record;
    const estimates = kind.rungs.map((rung) => estimateOf(rung, record));
    const auditCost = auditPrice.usd / auditPrice.count / (account.premiumUsd / account.steps);
    const outlook = outlookOf(state, this.#sampleRate, inFlight);
    const start =
      record.steps < PROBATION.steps
        ? estimates.findLast(({ rung, mayServe }) => rung.isTrusted && mayServe)
        : undefined;
    const isOnProbation =
      start &&
      start.cost <= Math.max(1, start.rung.cost) &&
      start.lost - start.won <= PROBATION.allowances * state.maxLoss;
    const mix = isOnProbation
      ? unmixed(start, outlook)
      : mixOf(estimates, Number.isFinite(auditCost) ? auditCost : 1, outlook);
    const { estimate, auditRate } =
      (mix.cheaperShare > 0 && !mix.safer.estimate) || mix.cheaperShare > 0.5 ? mix.cheaper : mix.safer;
    const shown: KindRecord['mix'] = {
      setting: estimate ? estimates.filter(({ cost }) => cost >= estimate.cost).length : 0,
      settingName: estimate?.rung.name ?? 'premium only',
      auditRate,
    };
    this.#shared.change((state) => (kindIn(state, kind).mix = shown));
    return { ...mix, leastRate: outlook.leastRate, estimates };
  }
}
