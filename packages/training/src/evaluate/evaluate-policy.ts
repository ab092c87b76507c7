import type { TrainedPolicy } from '@daa/router';
import { premiumAttempt, replayRows, type Dataset, type Outcome } from '@daa/router/fit';
import { encoderPinnedAs, InputError, type Certificate, type RecordedQuestion } from '@daa/spec';
import { FINGERPRINT_LENGTH, fingerprintOf, groupQuestions } from '../dataset/conversations.ts';
import { gradingFault } from '../dataset/grades.ts';
import { readDataset, recordedVerifierOf, type DatasetOptions } from '../dataset/prepare.ts';
import { behaviourOf, type Behaviour } from './behaviour.ts';
import { casesOf, type Cases } from './cases.ts';
import { pointsOf, summaryOf, type AgainstPremium, type Summary } from './compare.ts';

export interface PolicyEvaluationOptions extends Omit<DatasetOptions, 'premium'> {
  policy: TrainedPolicy;
  /** By default, the one that the policy pins. */
  premium?: string;
  seed?: number;
}

export interface PolicyEvaluation extends Summary, AgainstPremium, Behaviour {
  policy: string;
  /** Left out where the policy was replayed with other parts than it was certified with. */
  certificate?: Certificate;
  questions: number;
  /** Questions left out because the premium model did not answer them. */
  skipped: number;
  /** How many of the questions the policy was trained on. */
  trainingQuestions: number;
  gradedBy: Dataset['gradedBy'];
  notes: string[];
  premium: Summary & { model: string };
  cases: Cases;
  rows: (Pick<Outcome, 'called' | 'chosen' | 'correct' | 'costUsd'> & { id: string })[];
}

/** Replays each question through the engine, with the recorded answers standing in for live models. */
export async function evaluatePolicy(
  questions: readonly RecordedQuestion[],
  { policy, premium = policy.pins?.premium, seed = 1, ...parts }: PolicyEvaluationOptions,
): Promise<PolicyEvaluation> {
  if (premium === undefined)
    throw new InputError(`premium: the policy "${policy.name}" pins no premium model; name one`);
  const { judge, guards } = policy.pins ?? {};
  if (judge !== undefined && !parts.judge)
    throw new InputError(
      `The policy was trained with the judge "${judge}", whose calls are part of its cost. Name a configuration that has it, with --config.`,
    );
  const dataset = await readDataset(questions, {
    ...parts,
    encoder: parts.encoder && encoderPinnedAs(policy.pins?.encoder, parts.encoder),
    premium,
    answerFormat: policy.pins?.answerFormat,
    verifier: parts.verifier ?? (policy.verifies ? recordedVerifierOf(questions) : undefined),
    irreversibleTools: parts.irreversibleTools ?? guards?.irreversibleTools,
    doubtThreshold: parts.doubtThreshold ?? (guards && (guards.doubtThreshold ?? Infinity)),
  });
  const { rows, replay } = dataset;
  const changes = replay.check(policy);
  const outcomes = await replay.settle(() => replayRows(dataset, policy, [...rows.keys()]));

  const seen = new Set(policy.trainedOn?.match(new RegExp(`.{${FINGERPRINT_LENGTH}}`, 'g')));
  const trainingQuestions =
    seen.size === 0 ? 0 : rows.filter(({ question }) => seen.has(fingerprintOf(question))).length;
  const notes = [
    trainingQuestions > 0 &&
      `The policy was trained on ${trainingQuestions} of these ${rows.length} questions, so the figures flatter it. For fair ones, use questions that it has not seen.`,
    changes.length > 0 &&
      `The policy is replayed with other parts than it was trained with, so no certificate holds: ${changes.join('; ')}.`,
    !policy.certificate && policy.note?.startsWith('NOT CERTIFIED') && policy.note,
    gradingFault(dataset),
    ...dataset.notes,
  ];
  const reference = rows.map(premiumAttempt);
  const groups = groupQuestions(rows.map(({ question }) => question)).conversations.map((steps) => steps.flat());
  const { label, ...point } = pointsOf([{ label: policy.name, results: outcomes }], {
    premium: reference,
    groups,
    seed,
  })[0]!;
  return {
    policy: label,
    certificate: changes.length > 0 ? undefined : policy.certificate,
    questions: rows.length,
    skipped: dataset.skipped,
    trainingQuestions,
    gradedBy: dataset.gradedBy,
    notes: notes.filter((note) => typeof note === 'string'),
    ...point,
    premium: { model: premium, ...summaryOf(reference) },

    ...behaviourOf(dataset, rows, outcomes),
    cases: casesOf(rows, outcomes),
    rows: outcomes.map(({ called, chosen, correct, costUsd }, index) => ({
      id: rows[index]!.question.id,
      called,
      chosen,
      correct,
      costUsd,
    })),
  };
}
