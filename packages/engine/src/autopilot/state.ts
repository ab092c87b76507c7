import { emptyAccount, enterCheapAnswer, refund, type LossAccount } from './account.ts';
import type { Loss } from './bound.ts';
import {
  countStep,
  emptyKind,
  forgetIfUseless,
  stratumOf,
  tallyOf,
  watchForChange,
  type KindRecord,
} from './kind-record.ts';

/** All of the autopilot's state. It is plain data, and holds no text of a prompt or an answer. */
export interface AutopilotState {
  policy: string;
  /** A digest of the ladder and the models. The ids of the kinds that are now served begin with it. */
  fit: string;
  maxLoss: number;
  settings: number;
  total: LossAccount;
  /** The net wrong answers that the steps so far have earned. */
  earned: number;
  kinds: Record<string, KindRecord>;
  /** Comparisons that wait for an answer or a grade, the oldest first. */
  open: Record<string, Comparison>;
}

/** A cheap answer set against the premium model's. */
export interface Comparison {
  kind: string;
  halvings: number;
  /** The weight that it has in each setting's tally. */
  weights: Record<string, number>;
  /** Left out for an answer that was only probed. `propensity` is left out for one that was withheld. */
  accepted?: { form: string; stratum: string; risk: number; canAlarm: boolean; propensity?: number };
  /** A digest of the run's name. */
  run?: string;
  /** True once the answers are known to differ, and the difference is entered as a loss. */
  isUngraded?: boolean;
  isWatched?: boolean;
}

export interface Costs {
  costUsd: number;
  premiumUsd: number;
}

export interface StepEntry extends Costs {
  kind: { id: string; label: string };
  form: string;
  isUnpriced: boolean;
  /** How the step counts for the setting that decided it. */
  sample: SettingSample | undefined;
  /** Present when a cheap answer was served. */
  lot: { propensity: number; isAudited: boolean; auditUsd: number } | undefined;
}

export interface SettingSample extends Costs {
  setting: string;
  weight: number;
  isCheap: boolean;
}

/** The allowance of this many steps may be used before they have been served. */
export const ADVANCE_STEPS = 1000;
/** Allowance that goes unused lapses beyond this many answers, so that a good past cannot pay for a bad present. */
const MAX_HEADROOM = 400;
const MAX_KINDS = 64;
const MAX_OPEN = 1000;

export function emptyState(): AutopilotState {
  return { policy: '', fit: '', maxLoss: 0, settings: 0, total: emptyAccount(), earned: 0, kinds: {}, open: {} };
}

/** The net wrong answers that are allowed once `ahead` more steps have been served. */
export function allowanceOf({ earned, maxLoss, total }: AutopilotState, ahead = 0): number {
  return earned + maxLoss * Math.max(ahead, ADVANCE_STEPS - total.steps);
}

export function kindIn(state: AutopilotState, { id, label }: StepEntry['kind']): KindRecord {
  if (state.kinds[id]) return state.kinds[id];
  const known = Object.entries(state.kinds).sort(([, first], [, second]) => first.lastStep - second.lastStep);
  if (known.length >= MAX_KINDS) delete state.kinds[known[0]![0]];
  return (state.kinds[id] = emptyKind(label, state.total.steps));
}

export function enterStep(state: AutopilotState, entry: StepEntry): void {
  const { lot, sample } = entry;
  const kind = kindIn(state, entry.kind);
  for (const account of [state.total, kind.account]) {
    account.steps++;
    account.costUsd += entry.costUsd;
    account.premiumUsd += entry.premiumUsd;
    account.isUnpriced ||= entry.isUnpriced;
    if (lot) enterCheapAnswer(account, lot.propensity, lot.isAudited);
  }
  state.earned += state.maxLoss;
  lapse(state);
  kind.lastStep = state.total.steps;
  countStep(kind, entry.form);
  if (sample) enterSample(kind, sample, state.maxLoss);
  if (!lot) return;
  kind.auditPrice.usd += lot.auditUsd;
  kind.auditPrice.count++;
}

export function enterSample(
  kind: KindRecord,
  { setting, weight, isCheap, costUsd, premiumUsd }: SettingSample,
  maxLoss: number,
): void {
  const tally = tallyOf(kind, setting);
  forgetIfUseless(tally, maxLoss);
  tally.weight += weight;
  tally.cheap += isCheap ? weight : 0;
  tally.costUsd += weight * costUsd;
  tally.premiumUsd += weight * premiumUsd;
}

export function enterSpend(
  state: AutopilotState,
  kind: string,
  purpose: 'auditUsd' | 'probeUsd' | undefined,
  usd: number,
): void {
  for (const account of accountsOf(state, kind)) {
    account.costUsd += usd;
    if (purpose) account[purpose] += usd;
  }
}

/** One that is pushed out stays a loss in the bound. */
export function openComparison(state: AutopilotState, id: string, comparison: Comparison): void {
  const { open } = state;
  if (comparison.accepted) for (const account of accountsOf(state, comparison.kind)) account.audits++;
  const ids = Object.keys(open);
  if (ids.length >= MAX_OPEN) delete open[ids[0]!];
  open[id] = { ...comparison };
}

/** What came of a comparison. `closed` means that nothing more will be found, so a loss that was entered stays. */
export type Finding = Loss | 'same' | 'ungraded' | 'closed';

/** Enters a finding. An ungraded one stays open for a later grade, and any other is final.
 * The first that comes with an `alarmLevel` is also weighed as a sign of change. */
export function enterFinding(state: AutopilotState, id: string, finding: Finding, alarmLevel?: number): void {
  const comparison = state.open[id];
  if (!comparison) return;
  if (finding !== 'ungraded') delete state.open[id];
  if (finding === 'closed') return;
  const { accepted, isUngraded = false } = comparison;
  const loss = finding === 'same' ? 0 : finding === 'ungraded' ? 1 : finding;
  const change = { lost: Number(loss === 1) - Number(isUngraded), won: Number(loss === -1) };
  comparison.isUngraded = true;

  const propensity = accepted?.propensity;
  for (const account of accountsOf(state, comparison.kind)) {
    if (accepted && !isUngraded && finding !== 'same') account.disagreements++;
    account[accepted ? 'ungraded' : 'ungradedProbes'] += Number(finding === 'ungraded') - Number(isUngraded);
    if (propensity === undefined) continue;
    account.loss += (change.lost - change.won) / propensity;
    refund(account, propensity, loss);
  }
  lapse(state);

  const kind = state.kinds[comparison.kind];
  if (!kind) return;
  learn(kind, comparison, change);
  if (!accepted || alarmLevel === undefined || comparison.isWatched) return;
  comparison.isWatched = true;
  watchForChange(kind, accepted.stratum, accepted.risk, loss, accepted.canAlarm ? alarmLevel : Infinity);
}

function learn(
  kind: KindRecord,
  { weights, accepted, halvings }: Comparison,
  change: { lost: number; won: number },
): void {
  const fade = Math.min(1, 2 ** (halvings - kind.halvings));
  const add = (sums: { lost: number; won: number }, weight: number): void => {
    sums.lost = Math.max(0, sums.lost + fade * weight * change.lost);
    sums.won += fade * weight * change.won;
  };
  for (const [setting, weight] of Object.entries(weights)) add(tallyOf(kind, setting), weight);
  if (!accepted) return;
  add(stratumOf(kind, accepted.stratum), 1);
  const form = kind.forms[accepted.form];
  if (!form || accepted.propensity === undefined) return;
  form.loss += (fade * (change.lost - change.won)) / accepted.propensity;
  form.variance += (fade * (change.lost + change.won)) / accepted.propensity ** 2;
}

function lapse(state: AutopilotState): void {
  state.earned = Math.min(state.earned, state.total.bound + MAX_HEADROOM);
}

function accountsOf({ total, kinds }: AutopilotState, kind: string): LossAccount[] {
  return kinds[kind] ? [total, kinds[kind].account] : [total];
}
