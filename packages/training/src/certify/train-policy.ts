import { premiumOnlyFile, type LearnedPolicyFile, type PolicyFile } from '@daa/router';
import { InputError, type Diversity, type Encoder, type RecordedQuestion } from '@daa/spec';
import { clopperPearson, clusteredCounts, CONFIDENCE } from '@daa/stats';
import { premiumAttempt, type Dataset, type Outcome } from '../dataset/dataset.ts';
import { prepareDataset } from '../dataset/prepare.ts';
import { replayPolicy } from '../dataset/replay.ts';
import { behaviourOf, type Behaviour } from '../evaluate/behaviour.ts';
import { summaryOf, type Summary } from '../evaluate/compare.ts';
import { fitPolicies } from '../fit/fit.ts';
import { certifiedNote, noSavingNote, uncertifiedNote, type Shortfall } from './notes.ts';
import {
  cheapestPassed,
  growthNeeded,
  planSequence,
  savesEnough,
  testInSequence,
  type Showing,
  type TestedMix,
} from './sequence.ts';
import { HELD_OUT_SHARE, holdOut } from './split.ts';

export interface TrainOptions {
  premium: string;
  /** The accuracy that may be lost against the premium model, as a fraction. The default, 0.02, is two points. */
  maxLoss?: number;
  /** Fits to every question and trusts the estimate of the loss. The policy then carries no bound. */
  uncertified?: boolean;
  seed?: number;
  encoder?: Encoder;
  diversity?: Diversity;
  onProgress?: (done: number, total: number) => void;
}

export interface Training extends Summary {
  status: 'certified' | 'uncertified' | 'premium-only';
  /** What was shown, or why nothing was, in plain words. */
  note: string;
  policy: PolicyFile;
  gradedBy: Dataset['gradedBy'];
  /** `skipped` have no premium answer, and `copies` repeat a held-out prompt. */
  questions: { fitted: number; heldOut: number; copies: number; skipped: number };
  /** On the same questions as `accuracy` and `costUsd`: the held-out ones, unless the policy is uncertified. */
  premium: Summary & { model: string };
  behaviour?: Behaviour;
  /** The tests that were run, in order. `policy` is a place in `COST_WEIGHTS`. */
  tests: TestedMix[];
  /** Where no saving was shown, about how many more questions would settle it. */
  moreQuestions?: number;
}

type Verdict = Omit<Training, 'gradedBy' | 'note'>;
type Settings = Required<Pick<TrainOptions, 'maxLoss' | 'seed'>> & Pick<TrainOptions, 'onProgress'>;

const MIN_FITTED = 10;
const LEAST_GROWTH = 1.5;

/** Fits policies to one part of a recording, and returns the cheapest that the other part shows to be within bound. */
export async function trainPolicy(
  questions: readonly RecordedQuestion[],
  { maxLoss = 0.02, uncertified = false, seed = 1, onProgress, ...parts }: TrainOptions,
): Promise<Training> {
  if (!(maxLoss >= 0 && maxLoss <= 1)) {
    throw new InputError(`maxLoss: expected a fraction from 0 to 1, such as 0.02 for two points, but got ${maxLoss}`);
  }
  const dataset = await prepareDataset(questions, parts);
  const verdict = await (uncertified ? trustEstimates : certify)(dataset, { maxLoss, seed, onProgress });
  return { ...verdict, note: verdict.policy.note!, gradedBy: dataset.gradedBy };
}

async function certify(dataset: Dataset, { maxLoss, seed, onProgress }: Settings): Promise<Verdict> {
  const { fitted, heldOut: conversations } = holdOut(dataset, seed);
  const heldOut = conversations.flat();
  const files = canFit(dataset, fitted) ? await fitPolicies(dataset, fitted, { seed, onProgress }) : [];

  const outcomes = files.map((file) => replayPolicy(dataset, file, heldOut));
  const showings = outcomes.map((list) => showingOf(dataset, conversations, list));
  const tests = testInSequence(planSequence(files.map(expectedShowing), maxLoss), showings, maxLoss);
  const winner = cheapestPassed(tests, showings);
  const common = { tests, ...factsOf(dataset, fitted, heldOut) };
  if (!winner)
    return {
      ...common,
      ...premiumOnly(dataset, showings, heldOut.length, maxLoss),
      ...summaryOfPremium(dataset, heldOut),
    };

  const { policy: place, premiumShare } = winner;
  const disagreements = outcomes[place]!.filter(({ agreesWithPremium }) => !agreesWithPremium).length;
  // Any of the policies might have won, so they share the risk of this second bound.
  const { high } = clopperPearson(disagreements, heldOut.length, 1 - (1 - CONFIDENCE) / files.length);
  const certificate = {
    maxLoss,
    confidence: CONFIDENCE,
    questions: heldOut.length,
    gradedBy: dataset.gradedBy,
    maxDisagreement: (1 - premiumShare) * high,
  };
  const policy = {
    ...files[place]!,
    ...(premiumShare > 0 && { premiumShare }),
    note: [certifiedNote(dataset.premium, certificate, premiumShare), files[place]!.note].filter(Boolean).join(' '),
    certificate,
  };
  const served = replayPolicy(dataset, policy, heldOut);
  return {
    status: 'certified',
    policy,
    ...common,
    ...summaryOf(served),
    behaviour: behaviourOn(dataset, heldOut, served),
  };
}

async function trustEstimates(dataset: Dataset, { maxLoss, seed, onProgress }: Settings): Promise<Verdict> {
  const rows = [...dataset.rows.keys()];
  const files = canFit(dataset, rows) ? await fitPolicies(dataset, rows, { seed, onProgress }) : [];
  const [file] = files
    .filter((each) => each.estimate.lost - each.estimate.won <= maxLoss && savesEnough(expectedShowing(each).costShare))
    .sort((first, second) => first.estimate.costUsd - second.estimate.costUsd);
  const common = { tests: [], ...factsOf(dataset, rows, []) };
  if (!file)
    return {
      ...common,
      ...premiumOnly(dataset, files.map(expectedShowing), rows.length, maxLoss),
      ...summaryOfPremium(dataset, rows),
    };

  const policy = {
    ...file,
    note: [uncertifiedNote(dataset.premium, file.estimate), file.note].filter(Boolean).join(' '),
  };
  const { accuracy, costUsd } = file.estimate;
  const behaviour = behaviourOn(dataset, rows, replayPolicy(dataset, policy, rows));
  return { status: 'uncertified', policy, ...common, accuracy, costUsd, behaviour };
}

function canFit(dataset: Dataset, rows: readonly number[]): boolean {
  return rows.length >= MIN_FITTED && dataset.models.length > 1 && summaryOfPremium(dataset, rows).costUsd > 0;
}

function premiumOnly(
  dataset: Dataset,
  showings: readonly Showing[],
  tested: number,
  maxLoss: number,
): Pick<Verdict, 'status' | 'policy' | 'moreQuestions'> {
  const hasRival = dataset.models.length > 1 && dataset.rows.some((row) => premiumAttempt(row).costUsd > 0);
  // With too few questions to fit, the best that could happen says how many are needed at least.
  const flawless = { questions: tested, worse: 0, better: 0, costShare: 0 };
  const growth = hasRival ? growthNeeded(showings.length > 0 ? showings : [flawless], maxLoss) : undefined;
  const needed = growth && ((Math.max(growth, LEAST_GROWTH) - 1) * tested) / HELD_OUT_SHARE;
  const moreQuestions = needed && Math.ceil(Number(needed.toPrecision(2)));
  const shortfall: Shortfall = { premium: dataset.premium, maxLoss, hasRival, showings, moreQuestions };
  return {
    status: 'premium-only',
    policy: { ...premiumOnlyFile(dataset.premium), note: noSavingNote(shortfall) },
    moreQuestions,
  };
}

function factsOf(
  dataset: Dataset,
  fitted: readonly number[],
  heldOut: readonly number[],
): Pick<Verdict, 'questions' | 'premium'> {
  const copies = dataset.rows.length - fitted.length - heldOut.length;
  return {
    questions: { fitted: fitted.length, heldOut: heldOut.length, copies, skipped: dataset.skipped },
    premium: { model: dataset.premium, ...summaryOfPremium(dataset, heldOut.length > 0 ? heldOut : fitted) },
  };
}

function summaryOfPremium({ rows }: Dataset, indices: readonly number[]): Summary {
  return summaryOf(indices.map((index) => premiumAttempt(rows[index]!)));
}

function behaviourOn(dataset: Dataset, indices: readonly number[], outcomes: readonly Outcome[]): Behaviour {
  return behaviourOf(
    dataset,
    indices.map((index) => dataset.rows[index]!),
    outcomes,
  );
}

function showingOf(dataset: Dataset, conversations: readonly number[][], outcomes: readonly Outcome[]): Showing {
  const indices = conversations.flat();
  const counts = clusteredCounts(
    outcomes.map(({ correct }) => correct),
    indices.map((index) => premiumAttempt(dataset.rows[index]!).correct),
    conversations.map((steps) => steps.length),
  );
  return { ...counts, costShare: summaryOf(outcomes).costUsd / summaryOfPremium(dataset, indices).costUsd };
}

function expectedShowing({ estimate: { questions, lost, won, costUsd, premium } }: LearnedPolicyFile): Showing {
  return { questions, worse: lost * questions, better: won * questions, costShare: costUsd / premium.costUsd };
}
