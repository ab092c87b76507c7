import { formatPercent } from '@daa/report';
import { ladderPolicy, type RunPolicy } from '@daa/router/runs';
import { fitRunPolicies, replayRuns, type FittedRunPolicy, type RunOutcome } from '@daa/router/runs/fit';
import { InputError, type RecordedTask } from '@daa/spec';
import { CONFIDENCE } from '@daa/stats';
import { cheapestPassed, growthNeeded, planSequence, savesEnough, testInSequence } from '../certify/sequence.ts';
import type { Performance, TestedMix } from '../certify/sequence.ts';
import { holdOut } from '../certify/split.ts';
import { fingerprintOf } from '../dataset/conversations.ts';
import type { Summary } from '../evaluate/compare.ts';
import { MIN_FITTED_TASKS, TOO_FEW_TASKS } from './cross-validate.ts';
import { behaviourOfRuns, pick, prepareRuns, summaryOfRuns } from './dataset.ts';
import type { CheckFacts, RunBehaviour, RunDataOptions, RunDataset } from './dataset.ts';

export interface RunTrainOptions extends RunDataOptions {
  /** The share of tasks that may be lost against the premium model. The default, 0.02, is two points. */
  maxLoss?: number;
  /** Fits to every task and trusts the estimate of the loss. The policy then carries no bound. */
  uncertified?: boolean;
  seed?: number;
}

export interface RunTraining extends Summary {
  status: 'certified' | 'uncertified' | 'premium-only';
  note: string;
  policy: RunPolicy;
  check: CheckFacts;
  tasks: { fitted: number; heldOut: number; skipped: number };
  /** On the same tasks as `accuracy` and `costUsd`: the held-out ones, unless the policy is uncertified. */
  premium: Summary & { model: string };
  behaviour: RunBehaviour;
  tests: TestedMix[];
}

interface Selection {
  status: RunTraining['status'];
  note: string;
  policy?: RunPolicy;
  outcomes?: RunOutcome[];
  tests: TestedMix[];
}

/** A task's gap is a mean over its trials. That varies less than a win or a loss would, so the test errs on the safe side. */
function performanceOf(outcomes: readonly RunOutcome[], reference: readonly RunOutcome[]): Performance {
  const gaps = outcomes.map(({ success }, task) => success - reference[task]!.success);
  const total = (sign: number): number =>
    Number(gaps.reduce((sum, gap) => sum + Math.max(0, sign * gap), 0).toFixed(6));
  return {
    questions: gaps.length,
    worse: Math.ceil(total(-1)),
    better: Math.floor(total(1)),
    costShare: summaryOfRuns(outcomes).costUsd / summaryOfRuns(reference).costUsd,
  };
}

const pointsOf = (share: number): string =>
  `${Number((100 * share).toPrecision(3))} ${share === 0.01 ? 'point' : 'points'}`;

function noSavingNote(seen: readonly Performance[], tasks: number, maxLoss: number): string {
  const growth = growthNeeded(seen, maxLoss);
  if (growth === undefined && tasks > TOO_FEW_TASKS)
    return `No policy saves within ${pointsOf(maxLoss)} of the premium model's success, so the premium model runs every task.`;
  const needed =
    growth && ` About ${Number((tasks * Math.max(growth, 1.5)).toPrecision(2))} tasks in all would settle it.`;
  return `Cannot tell: ${tasks} different tasks do not show a saving within ${pointsOf(maxLoss)} of the premium model's success, so the premium model runs every task.${needed ?? ''}`;
}

function certify(
  fitted: readonly FittedRunPolicy[],
  expected: readonly Performance[],
  heldOut: readonly number[],
  { rows, reference, groups }: RunDataset,
  maxLoss: number,
): Selection {
  const seen = fitted.map(({ policy }) =>
    performanceOf(replayRuns(policy, pick(rows, heldOut)), pick(reference, heldOut)),
  );
  const tests = testInSequence(planSequence(expected, maxLoss), seen, maxLoss);
  const winner = cheapestPassed(tests, seen);
  if (!winner) return { status: 'premium-only', note: noSavingNote(seen, groups.length, maxLoss), tests };
  const { policy: base, kind } = fitted[winner.policy]!;
  const { premiumShare } = winner;
  const certificate = { maxLoss, confidence: CONFIDENCE, tasks: heldOut.length };
  const policy = { ...base, ...(premiumShare > 0 && { premiumShare }), certificate };
  const mix =
    premiumShare > 0
      ? ` To stay within that, ${formatPercent(premiumShare, 0)} of tasks go to the premium model alone.`
      : '';
  const note = `Certified on ${heldOut.length} held-out tasks: with ${formatPercent(CONFIDENCE, 0)} confidence, this ${kind} loses at most ${pointsOf(maxLoss)} of the premium model's success on tasks like these.${mix}`;
  return { status: 'certified', note, policy, outcomes: replayRuns(policy, pick(rows, heldOut)), tests };
}

function trustEstimates(
  fitted: readonly FittedRunPolicy[],
  expected: readonly Performance[],
  maxLoss: number,
): Selection {
  const [best] = fitted
    .map((each, setting) => ({ ...each, ...expected[setting]! }))
    .filter(
      ({ worse, better, questions, costShare }) => worse - better <= maxLoss * questions && savesEnough(costShare),
    )
    .sort((first, second) => first.costShare - second.costShare);
  if (!best)
    return { status: 'premium-only', note: noSavingNote(expected, expected[0]?.questions ?? 0, maxLoss), tests: [] };
  const note = `Uncertified: this ${best.kind} was picked by its estimate, and has NO bound on its loss.`;
  return { status: 'uncertified', note, policy: best.policy, outcomes: best.validation, tests: [] };
}

/** Fits run policies to one part of a recording, and returns the cheapest that the other part shows to be within bound. */
export async function trainRunPolicy(
  recording: readonly RecordedTask[],
  { maxLoss = 0.02, uncertified = false, seed = 1, ...options }: RunTrainOptions,
): Promise<RunTraining> {
  if (!(maxLoss >= 0 && maxLoss <= 1))
    throw new InputError(`maxLoss: expected a fraction from 0 to 1, such as 0.02 for two points, but got ${maxLoss}`);
  const dataset = prepareRuns(recording, options);
  const { tasks, rows, groups, reference, skipped, check } = dataset;
  const parts = uncertified
    ? { fitted: groups.flat(), heldOut: [] }
    : holdOut(
        groups.map((copies) => [copies]),
        seed,
      );
  const [heldOut, training] = [parts.heldOut.flat(), parts.fitted];
  const fitted =
    groups.length - heldOut.length < MIN_FITTED_TASKS
      ? []
      : await fitRunPolicies(pick(rows, training), { ...options, seed });
  const expected = fitted.map(({ validation }) => performanceOf(validation, pick(reference, training)));
  const selection = uncertified
    ? trustEstimates(fitted, expected, maxLoss)
    : certify(fitted, expected, heldOut, dataset, maxLoss);

  const { premium, budgetUsd } = options;
  const baseline = pick(reference, uncertified ? training : heldOut);
  const { status, tests, outcomes = baseline } = selection;
  const note = `${selection.note} ${check.note}`;
  const policy: RunPolicy = {
    ...(selection.policy ?? { ...ladderPolicy([{ model: premium }], premium), budgetUsd }),
    checkMisses: check.misses,
    fittedTo: pick(tasks, training).map(fingerprintOf),
    note,
  };
  return {
    ...{ status, note, policy, check, tests, ...summaryOfRuns(outcomes) },
    tasks: { fitted: training.length, heldOut: heldOut.length, skipped },
    premium: { model: premium, ...summaryOfRuns(baseline) },
    behaviour: behaviourOfRuns(outcomes),
  };
}
