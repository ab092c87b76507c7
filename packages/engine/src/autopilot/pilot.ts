import { randomUUID } from 'node:crypto';
import { clamp } from '@daa/stats/maths';
import type { Estimate, Rung } from './estimate.ts';
import { isFormBarred, riskOf, type KindRecord } from './kind-record.ts';
import {
  ADVANCE_STEPS,
  allowanceOf,
  enterFinding,
  enterSpend,
  enterStep,
  enterTrial,
  kindIn,
  openComparison,
  type Comparison,
  type Costs,
  type Finding,
  type Logbook,
  type Trial,
} from './logbook.ts';
import { Navigator, type Kind, type Plan } from './navigator.ts';
import { type Option } from './plan.ts';
import type { Shared } from './shared.ts';

export interface PilotSettings {
  sampleRate: number | undefined;
  falseAlarmRate: number;
  learn: boolean;
  random: () => number;
}

/** One step, from the choice of its setting to its end. */
export interface Flight {
  kind: Kind;
  plan: Plan;
  option: Option;
  /** Undefined when the premium model serves alone. */
  rung: Rung | undefined;
  /** True when that is because the bound has no room. */
  isGrounded: boolean;
}

export interface Landing extends Costs {
  form: string;
  isUnpriced: boolean;
  /** The cheap answer that the setting accepted, if any. `settingUsd` leaves out a premium call made in its place. */
  accepted?: { isServed: boolean; form: string; risk?: number; auditUsd: number; settingUsd: number };
  /** False when the premium model's answer could not be got. */
  canAudit: boolean;
  run?: string;
}

/** What to do off the request's path. */
export interface Errands {
  /** The id under which to enter how the accepted answer compares with the premium model's. */
  comparison: string | undefined;
  /** Other settings to rehearse on this request. */
  rehearsals: Rung[];
}

/** The first cheap answers are not audited but counted as losses, so that a short script pays for no audit. */
const UNAUDITED_OPENING = 3;
/** A kind's nth step is audited with a chance of at least this over n. */
const NEW_KIND_AUDITS = 20;
/** A kind may have this many cheap answers awaiting audits, and one more for each that has been compared. */
const UNCONFIRMED_ANSWERS = 4;
/** From the first, audits grow more frequent. From the second, the premium model answers until the doubt is settled. */
const SUSPICION = { audit: 3.5, withhold: 6 };
/** `falseAlarmRate` is for this many audits. */
const AUDITS_PER_FALSE_ALARM_RATE = 200;
/** Rehearsals may cost this share of what the premium model alone would. */
const PROBE_SHARE = 0.015;
/** Where the premium model serves, a rehearsal needs no audit, so more steps get one. */
const PROBE_RATE_AT_TOP = 0.2;
/** The share of rehearsals that try any one setting, however hopeless it looks, in case that has changed. */
const BLIND_REHEARSALS = 0.05;
const STANDARD_ERRORS_OF_HOPE = 1.5;
const MAX_REHEARSALS = 16;
/** How far an answer's own risk and price may move its chance of an audit. */
const RISK_FACTOR = { least: 0.6, most: 4 };
/** Below this weight a setting's losses may surprise only because its estimate is young, so they raise no alarm. */
const WEIGHT_TO_WATCH = 150;

/** Chooses each step's setting, guards the bound, and draws the audits. It makes no calls. */
export class Pilot {
  readonly #book: Shared<Logbook>;
  readonly #settings: PilotSettings;
  readonly #navigator: Navigator;
  /** Steps whose cheap answer was let through, and which have not yet landed. */
  readonly #cleared = new Set<Flight>();
  readonly #awaiting = new Map<string, string>();

  constructor(book: Shared<Logbook>, settings: PilotSettings) {
    [this.#book, this.#settings] = [book, settings];
    this.#navigator = new Navigator(book, settings.sampleRate ?? 0);
  }

  depart(kind: Kind): Flight {
    const plan = this.#navigator.planFor(kind);
    const option = this.#settings.random() < plan.cheaperShare ? plan.cheaper : plan.safer;
    const isGrounded = !this.#hasRoom();
    return { kind, plan, option, rung: isGrounded ? undefined : option.estimate?.rung, isGrounded };
  }

  /** The gate: whether a cheap answer of this form may be served now. */
  clear(flight: Flight, form: string): boolean {
    this.#cleared.delete(flight);
    const book = this.#book.state;
    const kind = kindIn(book, flight.kind);
    const isAhead = (): boolean =>
      [...this.#awaiting.values(), ...[...this.#cleared].map((other) => other.kind.id)].filter(
        (id) => id === flight.kind.id,
      ).length >=
      UNCONFIRMED_ANSWERS + kind.compared;
    if (!this.#hasRoom() || Math.max(...kind.suspicion) >= SUSPICION.withhold) return false;
    if (isFormBarred(kind, form, book.maxLoss) || (kind.compared < NEW_KIND_AUDITS && isAhead())) return false;
    this.#cleared.add(flight);
    return true;
  }

  /** For a step that failed. */
  abandon(flight: Flight, costUsd: number): void {
    this.#cleared.delete(flight);
    const { id } = flight.kind;
    this.#book.change((book) => enterSpend(book, id, undefined, costUsd));
  }

  /** Enters a finished step. The lot is drawn here, once nothing can change the answer. */
  land(flight: Flight, { accepted, canAudit, run, ...landing }: Landing): Errands {
    this.#cleared.delete(flight);
    const { kind, plan, option, rung } = flight;
    const record = kindIn(this.#book.state, kind);
    const isOpening = this.#book.state.total.cheapSteps < UNAUDITED_OPENING && this.#settings.sampleRate === undefined;
    const suspicion = Math.exp(Math.max(...record.suspicion) - SUSPICION.audit);
    const leastRate = Math.min(
      1,
      Math.max(plan.leastRate * Math.max(1, suspicion), NEW_KIND_AUDITS / (record.steps + 1)),
    );
    const weight = Math.min(1, Math.max(leastRate, option.auditRate));
    const draw = this.#settings.random();

    const stated =
      accepted?.risk ?? (option.estimate ? option.estimate.lost / Math.max(option.estimate.cheap, 0.1) : 0);
    const stratum = `${accepted?.form} ${accepted?.risk === undefined ? rung?.name : Math.round(Math.log2(Math.max(stated, 0.004)))}`;
    let propensity = 1;
    if (accepted?.isServed) {
      const factor = this.#riskFactor(record, option, stratum, stated, accepted.auditUsd);
      propensity = isOpening || !canAudit ? 0 : Math.min(1, leastRate + (weight - leastRate) * factor);
    }
    const isCompared = accepted !== undefined && draw < propensity;
    const costs = { costUsd: accepted?.settingUsd ?? landing.costUsd, premiumUsd: landing.premiumUsd };
    const entry = {
      ...landing,
      kind: { id: kind.id, label: kind.label },
      trial: rung && propensity > 0 ? { setting: rung.name, weight, isCheap: !!accepted, ...costs } : undefined,
      lot: accepted?.isServed ? { propensity, isAudited: isCompared, auditUsd: accepted.auditUsd } : undefined,
    };
    this.#book.change((book) => enterStep(book, entry));

    const comparison = !isCompared
      ? undefined
      : this.#open(kind, rung ? { [rung.name]: weight / propensity } : {}, accepted.isServed ? run : undefined, {
          form: accepted.form,
          stratum,
          risk: stated,
          canAlarm: !rung || rung.isTrusted || (record.settings[rung.name]?.weight ?? 0) >= WEIGHT_TO_WATCH,
          ...(accepted.isServed && { propensity }),
        });
    if (comparison && accepted?.isServed) this.#awaiting.set(comparison, kind.id);
    // Every step under this rate has the premium model's answer, so rehearsals see a fair sample of the work.
    const probeRate = rung ? leastRate : Math.max(NEW_KIND_AUDITS / (record.steps + 1), PROBE_RATE_AT_TOP);
    const isProbed = draw < probeRate && this.#book.state.total.steps > UNAUDITED_OPENING && propensity > 0 && canAudit;
    return {
      comparison,
      rehearsals: isProbed ? this.#worthRehearsing(flight, draw < BLIND_REHEARSALS * probeRate) : [],
    };
  }

  /** Enters rehearsals that ended on the same answer. For a cheap one, it returns the id of its comparison. */
  rehearsed(kind: Kind, trials: readonly Trial[]): string | undefined {
    this.#book.change((book) => trials.forEach((trial) => enterTrial(kindIn(book, kind), trial)));
    if (!trials[0]?.isCheap) return undefined;
    return this.#open(kind, Object.fromEntries(trials.map(({ setting, weight }) => [setting, weight])));
  }

  find(comparison: string, finding: Finding, { isProvisional = false } = {}): void {
    const wasAccepted = this.#book.state.open[comparison]?.accepted !== undefined;
    const alarmLevel = isProvisional
      ? undefined
      : Math.log(AUDITS_PER_FALSE_ALARM_RATE / this.#settings.falseAlarmRate);
    if (!isProvisional) this.#awaiting.delete(comparison);
    this.#book.change((book) => enterFinding(book, comparison, finding, alarmLevel));
    if (wasAccepted && !isProvisional && finding !== 'same' && finding !== 0) this.#navigator.expire();
  }

  #hasRoom(): boolean {
    const book = this.#book.state;
    return book.total.bound + this.#cleared.size + 1 <= allowanceOf(book) && !this.#book.isFull;
  }

  /** An audit tells most where a loss or a win is likely, and where it is cheap. */
  #riskFactor(record: KindRecord, { estimate }: Option, stratum: string, stated: number, auditUsd: number): number {
    if (!estimate) return 1;
    const { lost, won } = this.#settings.learn ? riskOf(record, stratum, stated) : { lost: stated, won: stated / 2 };
    const risk = ((lost + won) * estimate.cheap) / (estimate.lost + estimate.won);
    const factor = Math.sqrt(risk / (auditUsd / (record.auditPrice.usd / record.auditPrice.count)));
    return factor >= 0 ? clamp(factor, RISK_FACTOR.least, RISK_FACTOR.most) : 1;
  }

  #worthRehearsing({ plan, rung }: Flight, isBlind: boolean): Rung[] {
    const { probeUsd, premiumUsd, steps } = this.#book.state.total;
    if (probeUsd > PROBE_SHARE * premiumUsd * Math.max(1, ADVANCE_STEPS / steps)) return [];
    const valueOf = ({ cost, lost, won, standardError }: Estimate, hope: number): number =>
      cost + plan.priceOfLoss * (lost - won - hope * standardError);
    const toBeat = Math.max(...[plan.safer, plan.cheaper].map(({ estimate }) => (estimate ? valueOf(estimate, 0) : 1)));
    const others = plan.estimates.filter((each) => each.rung !== rung);
    const hope = (each: Estimate): number => valueOf(each, STANDARD_ERRORS_OF_HOPE);
    const chosen = isBlind
      ? others.splice(Math.floor(this.#settings.random() * others.length), 1)
      : others.filter((each) => hope(each) <= toBeat).sort((first, second) => hope(first) - hope(second));
    return chosen.slice(0, MAX_REHEARSALS).map((each) => each.rung);
  }

  #open(kind: Kind, weights: Comparison['weights'], run?: string, accepted?: Comparison['accepted']): string {
    const id = randomUUID();
    const comparison = { kind: kind.id, halvings: kindIn(this.#book.state, kind).halvings, weights, accepted, run };
    this.#book.change((book) => openComparison(book, id, comparison));
    return id;
  }
}
