import { policyFrom, premiumOnlyFile, type LearnedPolicyFile, type PolicyFile } from '@daa/router';
import { fileOf, fitRouter, followedPlan, premiumAttempt, replayRows, type Dataset } from '@daa/router/fit';
import { InputError, type RecordedQuestion } from '@daa/spec';
import { fingerprintOf } from '../dataset/conversations.ts';
import { gradingFault } from '../dataset/grades.ts';
import { prepareDataset, type DatasetOptions, type GroupedDataset } from '../dataset/prepare.ts';
import { behaviourOf, type Behaviour } from '../evaluate/behaviour.ts';
import { casesOf, type Cases } from '../evaluate/cases.ts';
import { summaryOf, type Summary } from '../evaluate/compare.ts';
import { certify, expectedPerformance } from './certify.ts';
import { gradingNote, type GradingAdvice } from './grading-advice.ts';
import { certifiedNote, noSavingNote, uncertifiedNote } from './notes.ts';
import { growthNeeded, savesEnough, type Performance, type TestedMix } from './sequence.ts';
import { HELD_OUT_SHARE, holdOut, type Split } from './split.ts';

export interface TrainOptions extends DatasetOptions {
  /** The accuracy that may be lost against the premium model, as a fraction. The default, 0.02, is two points. */
  maxLoss?: number;
  /** Fits to every question and trusts the estimate of the loss. The policy then carries no bound. */
  uncertified?: boolean;
  /** With `tag`, the policy is tuned for kinds of work that the recording lacks. The bound is still for work like it. */
  split?: Split;
  seed?: number;
}

export interface Training extends Summary {
  status: 'certified' | 'uncertified' | 'premium-only';
  /** What was shown, or why nothing was, in plain words. */
  note: string;
  /** What else to know about the recording. */
  notes: string[];
  policy: PolicyFile;
  gradedBy: Dataset['gradedBy'];
  /** `skipped` have no premium answer, and `copies` repeat a held-out prompt. */
  questions: { fitted: number; heldOut: number; copies: number; skipped: number };
  /** On the same questions as `accuracy` and `costUsd`: the held-out ones, unless the policy is uncertified. */
  premium: Summary & { model: string };
  behaviour?: Behaviour;
  cases?: Cases;
  /** The tests that were run, in order. `policy` is a place in `COST_WEIGHTS`. */
  tests: TestedMix[];
  /** Where no saving was shown, about how many more questions would settle it. */
  moreQuestions?: number;
  grading?: GradingAdvice;
  /** What the judge's and the verifier's calls cost during training. */
  spentUsd: number;
}

/** Where the policy starts, and the evidence for it. */
interface Start extends Pick<Training, 'status' | 'note' | 'tests' | 'moreQuestions' | 'grading'> {
  fields?: Pick<LearnedPolicyFile, 'start' | 'premiumShare' | 'certificate' | 'estimate'>;
}

const MIN_FITTED = 10;
const LEAST_GROWTH = 1.5;

/** Fits a ladder to one part of a recording, and starts it on the cheapest setting that the rest shows to be within bound. */
export async function trainPolicy(
  questions: readonly RecordedQuestion[],
  { maxLoss = 0.02, uncertified = false, seed = 1, split, onProgress, ...parts }: TrainOptions,
): Promise<Training> {
  if (!(maxLoss >= 0 && maxLoss <= 1))
    throw new InputError(`maxLoss: expected a fraction from 0 to 1, such as 0.02 for two points, but got ${maxLoss}`);
  const dataset = await prepareDataset(questions, parts, (conversations) => holdOut(conversations, seed).fitted);
  const fault = gradingFault(dataset);
  if (fault) throw new InputError(`No policy can be trained on this recording. ${fault}`);
  return trainOn(dataset, { maxLoss, uncertified, seed, split, onProgress });
}

/** The same, for a recording that is already prepared and soundly graded. */
export async function trainOn(
  dataset: GroupedDataset,
  {
    maxLoss,
    uncertified,
    seed,
    split,
    onProgress,
  }: { maxLoss: number; seed: number } & Pick<TrainOptions, 'uncertified' | 'split' | 'onProgress'>,
): Promise<Training> {
  const { fitted, heldOut } = uncertified
    ? { fitted: [...dataset.rows.keys()], heldOut: [] }
    : holdOut(dataset.conversations, seed);
  const fittedConversations = dataset.conversations.length - heldOut.length;
  const canFit = fittedConversations >= MIN_FITTED && hasRival(dataset, fitted);
  const file = canFit
    ? await fileOf(dataset, await fitRouter(dataset, fitted, { seed, split, onProgress }))
    : undefined;
  const { fields, ...start } = !file
    ? premiumOnly(dataset, [], heldOut.length || fittedConversations, maxLoss)
    : uncertified
      ? trustEstimates(dataset, file, maxLoss)
      : await certifiedStart(dataset, file, heldOut, maxLoss);

  const trainedOn = [...new Set(dataset.rows.map(({ question }) => fingerprintOf(question)))].sort().join('');
  const policy: PolicyFile = {
    ...(file ? { ...file, ...fields, trainedOn } : premiumOnlyFile(dataset.premium)),
    note: start.note,
  };
  const shown = uncertified ? fitted : heldOut.flat();
  const rows = shown.map((row) => dataset.rows[row]!);
  const premium = summaryOf(rows.map(premiumAttempt));
  const served = policyFrom(policy);
  const outcomes = fields && (await dataset.replay.settle(() => replayRows(dataset, served, shown)));
  // An uncertified policy has seen every question, so only its out-of-fold estimate is fair.
  const { accuracy, costUsd, latencyMs }: Summary = !outcomes
    ? premium
    : uncertified
      ? fields.estimate!
      : summaryOf(outcomes);
  if (policy.certificate)
    policy.certificate.heldOut = { accuracyGap: accuracy - premium.accuracy, costShare: costUsd / premium.costUsd };
  const grading =
    start.grading && savesEnough((start.grading.costShare * premium.costUsd) / costUsd) ? start.grading : undefined;
  const held = uncertified ? 0 : shown.length;
  return {
    ...start,
    grading,
    notes: [
      ...dataset.notes,
      ...dataset.replay.check(served).map((change) => `Record again, or the certificate will not hold: ${change}.`),
      ...(grading ? [gradingNote(grading, costUsd / premium.costUsd)] : []),
    ],
    policy,
    gradedBy: dataset.gradedBy,
    questions: {
      fitted: fitted.length,
      heldOut: held,
      copies: dataset.rows.length - fitted.length - held,
      skipped: dataset.skipped,
    },
    accuracy,
    costUsd,
    latencyMs,
    premium: { model: dataset.premium, ...premium },
    behaviour: outcomes && behaviourOf(dataset, rows, outcomes),
    cases: outcomes && casesOf(rows, outcomes),
    spentUsd: dataset.replay.spentUsd,
  };
}

async function certifiedStart(
  dataset: GroupedDataset,
  file: LearnedPolicyFile,
  heldOut: number[][],
  maxLoss: number,
): Promise<Start> {
  const fittedConversations = dataset.conversations.length - heldOut.length;
  const { performances, winner, ...trial } = await certify(dataset, file, heldOut, { maxLoss, fittedConversations });
  if (!winner) return { ...premiumOnly(dataset, performances, heldOut.length, maxLoss), ...trial };
  const { policy: start, premiumShare, certificate } = winner;
  const { plan, estimate } = file.settings[start]!;
  return {
    ...trial,
    status: 'certified',
    note: `${certifiedNote(dataset.premium, certificate, premiumShare)} ${followedPlan(file, plan)}`,
    fields: { start, estimate, certificate, ...(premiumShare > 0 && { premiumShare }) },
  };
}

function trustEstimates(dataset: GroupedDataset, file: LearnedPolicyFile, maxLoss: number): Start {
  const count = dataset.conversations.length;
  const expected = file.settings.map(({ estimate }) => expectedPerformance(estimate, count));
  const [best] = expected
    .filter(({ worse, better, costShare }) => worse - better <= maxLoss * count && savesEnough(costShare))
    .sort((first, second) => first.costShare - second.costShare);
  if (!best) return premiumOnly(dataset, expected, count, maxLoss);
  const start = expected.indexOf(best);
  const { plan, estimate } = file.settings[start]!;
  const note = `${uncertifiedNote(dataset.premium, estimate)} ${followedPlan(file, plan)}`;
  return { status: 'uncertified', note, tests: [], fields: { start, estimate } };
}

function hasRival({ models, rows }: Dataset, indices: readonly number[]): boolean {
  return models.length > 1 && indices.some((row) => premiumAttempt(rows[row]!).costUsd > 0);
}

function premiumOnly(
  dataset: GroupedDataset,
  performances: readonly Performance[],
  tested: number,
  maxLoss: number,
): Start {
  const { premium, rows, conversations } = dataset;
  const couldSave = hasRival(dataset, [...rows.keys()]);
  // With too few questions to fit, the best that could happen says how many are needed at least.
  const flawless = { questions: tested, worse: 0, better: 0, costShare: 0 };
  const growth = couldSave ? growthNeeded(performances.length > 0 ? performances : [flawless], maxLoss) : undefined;
  const needed = growth && ((Math.max(growth, LEAST_GROWTH) - 1) * tested) / HELD_OUT_SHARE;
  const moreQuestions = needed && Math.ceil(Number(needed.toPrecision(2)));
  const counts = { rows: rows.length, conversations: conversations.length };
  const note = noSavingNote({ premium, maxLoss, hasRival: couldSave, performances, moreQuestions, counts });
  return { status: 'premium-only', note, tests: [], moreQuestions };
}
