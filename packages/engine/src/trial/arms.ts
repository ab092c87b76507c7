// The trial's rules, with no clock, lot or store.
import type { TrialArm, TrialStatus } from '@daa/spec';
import { clamp, sigmoid } from '@daa/stats/maths';
import { addTo, amountEstimate, emptyTally, fade, rateEstimate, sampleOf, type Tally } from './tally.ts';

export type Arm = 'daa' | 'premium';

type Measures = Record<'success' | 'costUsd' | 'steps', Tally>;

export interface TrialState {
  /** How many runs were drawn for the premium model. */
  drawn: number;
  finished: Record<Arm, number>;
  /** One for each of `MEMORIES`. */
  horizons: Record<Arm, Measures>[];
  retreat?: TrialStatus['retreat'];
}

export interface FinishedRun {
  arm: Arm;
  /** The chance with which it was drawn for its arm. */
  propensity: number;
  /** Left out when a model had no price. */
  costUsd?: number;
  steps: number;
  /** Left out when it was never reported. */
  success?: boolean;
}

export interface TrialRules {
  leastPremiumShare: number;
  maxLoss: number;
}

/** In runs. The short memories keep a good past from hiding a bad present, and the long one sees small gaps. */
const MEMORIES = [40, 400, 10_000];
/** Until this many are drawn, half of the runs go to the premium model, so that a gross loss shows early. */
const FIRST_PREMIUM_RUNS = 4;
/** Standard errors. They are high because the trial looks after every run. */
const DEARER_SCORE = 2.5;
const WORSE_SCORE = 3;
/** Audits make DAA a little dearer at first, and a retreat over that would starve them. */
const TOLERATED_RATIO = 1.02;
/** In retreat, DAA keeps a share of the runs that costs about this much extra, so that it can earn its way back. */
const PROBE_COST = 0.015;
const LEAST_PROBE_SHARE = 0.002;
const MOST_PROBE_SHARE = { dearer: 0.3, worse: 0.05 };
/** A few runs that happen to cost the same do not make their mean certain. */
const PRIOR_COST_VARIANCE = 0.5;
const MOST_WEIGHT = 20;

export function emptyTrial(): TrialState {
  const measures = (): Measures => ({ success: emptyTally(), costUsd: emptyTally(), steps: emptyTally() });
  const horizons = MEMORIES.map(() => ({ daa: measures(), premium: measures() }));
  return { drawn: 0, finished: { daa: 0, premium: 0 }, horizons };
}

/** DAA's mean cost over the premium model's, and by how many standard errors it is too high. */
function costGap({ daa, premium }: Record<Arm, Measures>): { ratio: number; score: number } | undefined {
  const [own, control] = [sampleOf(daa.costUsd), sampleOf(premium.costUsd)];
  if (!own || !control?.mean) return undefined;
  const scatter = [own, control].reduce((sum, each) => sum + each.size * (each.variance / each.mean ** 2 || 0), 0);
  const variance = (scatter + PRIOR_COST_VARIANCE) / (own.size + control.size - 1);
  const ratio = own.mean / control.mean;
  return { ratio, score: Math.log(ratio / TOLERATED_RATIO) / Math.sqrt(variance * (1 / own.size + 1 / control.size)) };
}

/** By how many standard errors DAA's success falls short of the premium model's by more than `maxLoss`. */
function lossScore({ daa, premium }: Record<Arm, Measures>, maxLoss: number): number | undefined {
  const [own, control] = [sampleOf(daa.success), sampleOf(premium.success)];
  if (!own || !control) return undefined;
  const rate = (own.size * own.mean + control.size * control.mean + 1) / (own.size + control.size + 2);
  return (control.mean - own.mean - maxLoss) / Math.sqrt(rate * (1 - rate) * (1 / own.size + 1 / control.size));
}

/** The strongest sign, over all the memories, that DAA is dearer and that it is worse. */
function scoresOf({ horizons }: TrialState, maxLoss: number): Record<'dearer' | 'worse', number> {
  return {
    dearer: Math.max(...horizons.map((arms) => costGap(arms)?.score ?? -Infinity)),
    worse: Math.max(...horizons.map((arms) => lossScore(arms, maxLoss) ?? -Infinity)),
  };
}

/** Capped, or one rare run in a retreat would outweigh all the evidence that led to it. */
function weightOf({ propensity }: FinishedRun): number {
  return Math.min(1 / propensity, MOST_WEIGHT);
}

export function finishRun(state: TrialState, run: FinishedRun, { maxLoss }: TrialRules): void {
  state.finished[run.arm]++;
  state.horizons.forEach((arms, horizon) => {
    for (const tally of [arms.daa, arms.premium].flatMap(Object.values<Tally>)) fade(tally, 1 - 1 / MEMORIES[horizon]!);
    for (const name of ['success', 'costUsd', 'steps'] as const)
      if (run[name] !== undefined) addTo(arms[run.arm][name], Number(run[name]), weightOf(run));
  });
  const scores = scoresOf(state, maxLoss);
  if (scores.worse > WORSE_SCORE) state.retreat = 'worse';
  else if (scores.dearer > DEARER_SCORE) state.retreat = 'dearer';
  // Doubt is not enough to come back: every memory must lean DAA's way.
  else if (state.retreat && scores[state.retreat] < 0) state.retreat = undefined;
}

/** Adds an audit that ended after its run did. */
export function chargeLate(state: TrialState, run: FinishedRun, costUsd: number): void {
  for (const arms of state.horizons) arms[run.arm].costUsd.sum += costUsd * weightOf(run);
}

/** The chance that the next run goes to the premium model alone. It grows as DAA comes under suspicion. */
export function premiumShareOf(state: TrialState, { leastPremiumShare, maxLoss }: TrialRules): number {
  if (state.retreat) {
    const excess = Math.max(0, ...state.horizons.map((arms) => (costGap(arms)?.ratio ?? 1) - 1));
    return 1 - clamp(PROBE_COST / excess, LEAST_PROBE_SHARE, MOST_PROBE_SHARE[state.retreat]);
  }
  const { dearer, worse } = scoresOf(state, maxLoss);
  // Equal success is the usual case, so it takes more to suspect a loss than a higher cost.
  const suspicion = Math.max(0.9 * sigmoid(1.3 * dearer), 0.5 * sigmoid(3 * (worse - 1.8)));
  return Math.max(leastPremiumShare, suspicion, state.drawn < FIRST_PREMIUM_RUNS ? 0.5 : 0);
}

export function statusOf(state: TrialState, rules: TrialRules): TrialStatus {
  function armOf(arm: Arm): TrialArm {
    const measures = state.horizons.at(-1)![arm];
    const [success, costUsd, steps] = [measures.success, measures.costUsd, measures.steps].map(sampleOf);
    return {
      runs: state.finished[arm],
      success: success && rateEstimate(success),
      costUsd: costUsd && amountEstimate(costUsd),
      steps: steps && amountEstimate(steps),
    };
  }
  const premiumShare = rules.leastPremiumShare > 0 ? premiumShareOf(state, rules) : 0;
  return { daa: armOf('daa'), premium: armOf('premium'), retreat: state.retreat, premiumShare };
}
