import { randomUUID } from 'node:crypto';
import type { Rung } from './estimate.ts';
import { isFormBarred } from './kind-record.ts';
import {
  allowanceOf,
  enterFinding,
  enterSpend,
  enterStep,
  enterSample,
  kindIn,
  openComparison,
  type Comparison,
  type Costs,
  type Finding,
  type AutopilotState,
  type SettingSample,
} from './state.ts';
import { auditRatesOf, propensityOf, riskOfAnswer } from './lot.ts';
import { canAffordProbes, PROBE_RATE_AT_TOP, settingsToProbe } from './exploration.ts';
import { Planner, type Kind, type SteeringPlan } from './planner.ts';
import type { AuditedSetting } from './setting-mix.ts';
import type { SharedState } from './shared.ts';

export interface ControllerSettings {
  sampleRate: number | undefined;
  falseAlarmRate: number;
  learn: boolean;
  random: () => number;
}

/** One step, from the choice of its setting to its end. */
export interface Assignment {
  kind: Kind;
  plan: SteeringPlan;
  option: AuditedSetting;
  /** Undefined when the premium model serves alone. */
  rung: Rung | undefined;
  /** True when that is because the bound has no room. */
  isAtBound: boolean;
}

export interface StepOutcome extends Costs {
  form: string;
  isUnpriced: boolean;
  /** The cheap answer that the setting accepted, if any. `settingUsd` leaves out a premium call made in its place. */
  accepted?: { isServed: boolean; form: string; risk?: number; auditUsd: number; settingUsd: number };
  /** False when the premium model's answer could not be got. */
  canAudit: boolean;
  run?: string;
}

/** What to do off the request's path. */
export interface FollowUp {
  /** The id under which to enter how the accepted answer compares with the premium model's. */
  comparison: string | undefined;
  /** Other settings to probe on this request. */
  probes: Rung[];
}

/** The first cheap answers are not audited but counted as losses, so that a short script pays for no audit. */
const UNAUDITED_OPENING = 3;
/** A kind may have this many cheap answers awaiting audits, and one more for each that has been compared. */
const UNCONFIRMED_ANSWERS = 4;
/** That limit ends after this many comparisons. */
const NEW_KIND_COMPARISONS = 20;
/** From this suspicion of a change, the premium model answers until the doubt is settled. */
const SUSPICION_TO_WITHHOLD = 6;
/** `falseAlarmRate` is for this many audits. */
const AUDITS_PER_FALSE_ALARM_RATE = 200;
/** Below this weight a setting's losses may surprise only because its estimate is young, so they raise no alarm. */
const WEIGHT_TO_WATCH = 150;

/** Chooses each step's setting, guards the bound, and draws the audits. It makes no calls. */
export class Controller {
  readonly #shared: SharedState<AutopilotState>;
  readonly #settings: ControllerSettings;
  readonly #planner: Planner;
  /** Steps whose cheap answer was let through, and which have not yet finished. */
  readonly #permitted = new Set<Assignment>();
  /** The audits that wait for the premium model's answer. */
  readonly #awaiting = new Map<string, { kind: Kind; propensity: number }>();

  constructor(shared: SharedState<AutopilotState>, settings: ControllerSettings) {
    [this.#shared, this.#settings] = [shared, settings];
    this.#planner = new Planner(shared, settings.sampleRate ?? 0);
  }

  assign(kind: Kind): Assignment {
    const plan = this.#planner.planFor(kind, () => [...this.#awaiting.values()].map(({ propensity }) => propensity));
    const option = this.#settings.random() < plan.cheaperShare ? plan.cheaper : plan.safer;
    const isAtBound = !this.#hasRoom();
    return { kind, plan, option, rung: isAtBound ? undefined : option.estimate?.rung, isAtBound };
  }

  /** The gate: whether a cheap answer of this form may be served now. */
  permit(assignment: Assignment, form: string): boolean {
    this.#permitted.delete(assignment);
    const state = this.#shared.state;
    const kind = kindIn(state, assignment.kind);
    const isAhead = (): boolean =>
      [...this.#awaiting.values(), ...this.#permitted].filter((other) => other.kind.id === assignment.kind.id).length >=
      UNCONFIRMED_ANSWERS + kind.compared;
    if (!this.#hasRoom() || Math.max(...kind.suspicion) >= SUSPICION_TO_WITHHOLD) return false;
    if (isFormBarred(kind, form, state.maxLoss) || (kind.compared < NEW_KIND_COMPARISONS && isAhead())) return false;
    this.#permitted.add(assignment);
    return true;
  }

  /** For a step that failed. */
  abandon(assignment: Assignment, costUsd: number): void {
    this.#permitted.delete(assignment);
    const { id } = assignment.kind;
    this.#shared.change((state) => enterSpend(state, id, undefined, costUsd));
  }

  /** Enters a finished step. The lot is drawn here, once nothing can change the answer. */
  finish(assignment: Assignment, { accepted, canAudit, run, ...outcome }: StepOutcome): FollowUp {
    this.#permitted.delete(assignment);
    const { kind, plan, option, rung } = assignment;
    const { learn, random, sampleRate } = this.#settings;
    const record = kindIn(this.#shared.state, kind);
    const isOpening = this.#shared.state.total.cheapSteps < UNAUDITED_OPENING && sampleRate === undefined;
    const rates = auditRatesOf(record, plan, option);
    const weight = rates.usual;
    const risk = accepted && riskOfAnswer(option, accepted);
    let propensity = 1;
    if (accepted?.isServed && (isOpening || !canAudit)) propensity = 0;
    else if (accepted?.isServed)
      propensity = propensityOf(record, option, rates, { ...risk!, auditUsd: accepted.auditUsd, isRefitted: learn });
    const draw = random();
    const isCompared = accepted !== undefined && draw < propensity;
    const costs = { costUsd: accepted?.settingUsd ?? outcome.costUsd, premiumUsd: outcome.premiumUsd };
    const entry = {
      ...outcome,
      kind: { id: kind.id, label: kind.label },
      sample: rung && propensity > 0 ? { setting: rung.name, weight, isCheap: !!accepted, ...costs } : undefined,
      lot: accepted?.isServed ? { propensity, isAudited: isCompared, auditUsd: accepted.auditUsd } : undefined,
    };
    this.#shared.change((state) => enterStep(state, entry));

    const comparison = !isCompared
      ? undefined
      : this.#open(kind, rung ? { [rung.name]: weight / propensity } : {}, accepted.isServed ? run : undefined, {
          form: accepted.form,
          ...risk!,
          canAlarm: !rung || rung.isTrusted || (record.settings[rung.name]?.weight ?? 0) >= WEIGHT_TO_WATCH,
          ...(accepted.isServed && { propensity }),
        });
    if (comparison && accepted?.isServed) this.#awaiting.set(comparison, { kind, propensity });
    const { total } = this.#shared.state;
    const mayProbe = total.steps > UNAUDITED_OPENING && propensity > 0 && canAudit && canAffordProbes(total);
    // Every step under this rate has the premium model's answer, so probes see a fair sample of the work.
    const probeRate = rung ? rates.least : Math.max(rates.least, PROBE_RATE_AT_TOP);
    return { comparison, probes: mayProbe && draw < probeRate ? settingsToProbe(plan, rung, random) : [] };
  }

  /** Enters probes that ended on the same answer. For a cheap one, it returns the id of its comparison. */
  probed(kind: Kind, samples: readonly SettingSample[]): string | undefined {
    this.#shared.change((state) =>
      samples.forEach((sample) => enterSample(kindIn(state, kind), sample, state.maxLoss)),
    );
    if (!samples[0]?.isCheap) return undefined;
    return this.#open(kind, Object.fromEntries(samples.map(({ setting, weight }) => [setting, weight])));
  }

  find(comparison: string, finding: Finding, { isProvisional = false } = {}): void {
    const wasAccepted = this.#shared.state.open[comparison]?.accepted !== undefined;
    const alarmLevel = isProvisional
      ? undefined
      : Math.log(AUDITS_PER_FALSE_ALARM_RATE / this.#settings.falseAlarmRate);
    this.#awaiting.delete(comparison);
    this.#shared.change((state) => enterFinding(state, comparison, finding, alarmLevel));
    if (wasAccepted && finding !== 'same') this.#planner.expire();
  }

  #hasRoom(): boolean {
    const state = this.#shared.state;
    return state.total.bound + this.#permitted.size + 1 <= allowanceOf(state) && !this.#shared.isFull;
  }

  #open(kind: Kind, weights: Comparison['weights'], run?: string, accepted?: Comparison['accepted']): string {
    const id = randomUUID();
    const comparison = { kind: kind.id, halvings: kindIn(this.#shared.state, kind).halvings, weights, accepted, run };
    this.#shared.change((state) => openComparison(state, id, comparison));
    return id;
  }
}
