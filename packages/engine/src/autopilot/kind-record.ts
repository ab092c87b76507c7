import { emptyAccount, type LossAccount } from './account.ts';
import type { Loss } from './bound.ts';

/** Weighted sums over the steps that a setting served or was probed on. A weight of 1 is worth one audit. */
export interface Tally {
  weight: number;
  cheap: number;
  lost: number;
  won: number;
  costUsd: number;
  premiumUsd: number;
}

interface Stratum {
  audits: number;
  lost: number;
  won: number;
  /** The audits that counted as losses at first, whatever a later grade made of them. */
  flagged: number;
}

/** What is known of one kind of work. All but its account fades, so that the present counts most. */
export interface KindRecord {
  label: string;
  account: LossAccount;
  /** By the setting's name. */
  settings: Record<string, Tally>;
  /** The audits of answers that are alike in form and stated risk. */
  strata: Record<string, Stratum>;
  /** By the answer's form: the estimated net wrong answers, and that estimate's variance. */
  forms: Record<string, { steps: number; loss: number; variance: number }>;
  /** The sum and count of the expected costs of auditing its cheap answers. */
  auditPrice: { usd: number; count: number };
  judge: { asked: number; cleared: number };
  /** Steps and comparisons since the record began, or began again. */
  steps: number;
  compared: number;
  /** CUSUM statistics for a rise in the losses, and for a collapse. */
  suspicion: [rise: number, collapse: number];
  alarms: number;
  /** How many times its sums have been halved. */
  halvings: number;
  /** The count of all steps when this kind was first and last served. */
  firstStep: number;
  lastStep: number;
  mix: { setting: number; settingName: string; auditRate: number };
}

/** A setting that loses more than this many allowances could serve too seldom to be worth its harm. */
export const MAX_OVERRUN = 5;
const WEIGHT_KEPT_IF_USELESS = 60;
const HALF_LIFE_STEPS = 15_000;
/** So many that nothing from before an alarm counts after it. */
const HALVINGS_OF_ALARM = 64;
/** The stated risk of an answer is worth this many audits of its stratum. */
const WEIGHT_OF_STATED_RISK = 30;
/** A record is never taken to be cleaner than this, or a single loss would look like a change. */
const LEAST_RISK = 0.01;
const RISE = { factor: 4, least: 0.1 };
const COLLAPSE = 0.9;
const STANDARD_ERRORS_TO_BAR_FORM = 2;

function blankEvidence(): Pick<KindRecord, 'settings' | 'strata' | 'forms' | 'steps' | 'compared' | 'suspicion'> {
  return { settings: {}, strata: {}, forms: {}, steps: 0, compared: 0, suspicion: [0, 0] };
}

export function emptyKind(label: string, step: number): KindRecord {
  return {
    label,
    account: emptyAccount(),
    ...blankEvidence(),
    auditPrice: { usd: 0, count: 0 },
    judge: { asked: 0, cleared: 0 },
    alarms: 0,
    halvings: 0,
    firstStep: step,
    lastStep: step,
    mix: { setting: 0, settingName: '', auditRate: 0 },
  };
}

export function tallyOf({ settings }: KindRecord, setting: string): Tally {
  return (settings[setting] ??= { weight: 0, cheap: 0, lost: 0, won: 0, costUsd: 0, premiumUsd: 0 });
}

export function stratumOf({ strata }: KindRecord, name: string): Stratum {
  return (strata[name] ??= { audits: 0, lost: 0, won: 0, flagged: 0 });
}

export function countStep(kind: KindRecord, form: string): void {
  (kind.forms[form] ??= { steps: 0, loss: 0, variance: 0 }).steps++;
  if (++kind.steps % HALF_LIFE_STEPS > 0) return;
  kind.halvings++;
  const faded = [kind.settings, kind.strata, kind.forms].flatMap((group) => Object.values<object>(group));
  for (const sums of [...faded, kind.auditPrice, kind.judge]) scale(sums, 1 / 2);
}

/** Keeps only the recent record of a setting that is useless, so that a change for the better soon shows. */
export function forgetIfUseless(tally: Tally, maxLoss: number): void {
  const isUseless = tally.lost - tally.won > MAX_OVERRUN * maxLoss * tally.weight || tally.costUsd > tally.premiumUsd;
  if (isUseless && tally.weight > WEIGHT_KEPT_IF_USELESS) scale(tally, WEIGHT_KEPT_IF_USELESS / tally.weight);
}

function scale(sums: object, factor: number): void {
  for (const name of Object.keys(sums)) (sums as Record<string, number>)[name]! *= factor;
}

/** The chances that an audit finds a loss and a win: the stated risk, corrected by the audits of its stratum. */
export function riskOf({ strata }: KindRecord, stratum: string, stated: number): { lost: number; won: number } {
  const { audits = 0, lost = 0, won = 0 } = strata[stratum] ?? {};
  const weight = audits + WEIGHT_OF_STATED_RISK;
  return {
    lost: (lost + WEIGHT_OF_STATED_RISK * stated) / weight,
    won: (won + (WEIGHT_OF_STATED_RISK * stated) / 2) / weight,
  };
}

/** Weighs one audit against its expected risk, and starts the record again when the work has plainly changed. */
export function watchForChange(kind: KindRecord, name: string, stated: number, loss: Loss, alarmLevel: number): void {
  const stratum = stratumOf(kind, name);
  const risk = (stratum.flagged + WEIGHT_OF_STATED_RISK * stated) / (stratum.audits + WEIGHT_OF_STATED_RISK);
  const expected = Math.max(risk, LEAST_RISK);
  stratum.audits++;
  stratum.flagged += Number(loss === 1);
  kind.compared++;
  const evidence = (changed: number): number =>
    changed <= expected ? -Infinity : Math.log(loss === 1 ? changed / expected : (1 - changed) / (1 - expected));
  const [rise, collapse] = kind.suspicion;
  const risen = Math.min(Math.max(RISE.factor * expected, RISE.least), COLLAPSE);
  kind.suspicion = [Math.max(0, rise + evidence(risen)), Math.max(0, collapse + evidence(COLLAPSE))];
  if (Math.max(...kind.suspicion) < alarmLevel) return;
  Object.assign(kind, blankEvidence());
  kind.alarms++;
  kind.halvings += HALVINGS_OF_ALARM;
}

/** Whether answers of this form, such as tool calls that write, are shown to lose more than their own share. */
export function isFormBarred({ forms }: KindRecord, form: string, maxLoss: number): boolean {
  const { steps = 0, loss = 0, variance = 0 } = forms[form] ?? {};
  return loss - STANDARD_ERRORS_TO_BAR_FORM * Math.sqrt(Math.max(variance, 0)) > maxLoss * steps;
}
