import { isDeepStrictEqual } from 'node:util';
import { createEncoder } from '@daa/encoder';
import { createEngine } from '@daa/engine';
import { replayModels } from '@daa/providers';
import {
  DaaError,
  InputError,
  type Arbitrator,
  type Certificate,
  type DecisionRecord,
  type Diversity,
  type Encoder,
  type Policy,
  type RecordedQuestion,
  type StepResult,
} from '@daa/spec';
import { pairedBootstrap, type Estimate } from '@daa/stats';
import { premiumAttempt, type Dataset, type Outcome, type Row } from '../dataset/dataset.ts';
import { prepareDataset } from '../dataset/prepare.ts';
import { outcomeOf } from '../dataset/replay.ts';
import { attemptsOf, behaviourOf, sampleDecisions, type Behaviour, type SampleDecision } from './behaviour.ts';
import { summaryOf, type Summary } from './compare.ts';

export interface PolicyEvaluationOptions {
  policy: Policy;
  /** By default, the one that the policy pins. */
  premium?: string;
  seed?: number;
  encoder?: Encoder;
  diversity?: Diversity;
  onProgress?: (done: number, total: number) => void;
}

export interface PolicyEvaluation extends Summary, Behaviour {
  policy: string;
  certificate?: Certificate;
  questions: number;
  /** Questions left out because the premium model did not answer them. */
  skipped: number;
  gradedBy: Dataset['gradedBy'];
  premium: Summary & { model: string };
  /** The policy's accuracy less the premium model's. */
  accuracyGap: Estimate;
  samples: SampleDecision[];
  rows: (Pick<Outcome, 'called' | 'chosen' | 'correct' | 'costUsd'> & { id: string })[];
}

/** Runs the real arbitrator on each question, with the recorded answers standing in for live models. */
export async function evaluatePolicy(
  questions: readonly RecordedQuestion[],
  { policy, premium = policy.pins?.premium, encoder = createEncoder(), seed, ...options }: PolicyEvaluationOptions,
): Promise<PolicyEvaluation> {
  if (premium === undefined)
    throw new InputError(`premium: the policy "${policy.name}" pins no premium model; name one`);
  const dataset = await prepareDataset(questions, { premium, encoder, diversity: options.diversity });
  const { rows, diversity } = dataset;
  const models = replayModels(questions);
  const arbitrator = createEngine({
    premium: models.find(({ name }) => name === premium)!,
    economy: models.filter(({ name }) => name !== premium),
    policy,
    encoder,
    diversity,
  });
  const outcomes: Outcome[] = [];
  for (const row of rows) {
    outcomes.push(await arbitrate(arbitrator, dataset, row));
    options.onProgress?.(outcomes.length, rows.length);
  }

  const reference = rows.map(premiumAttempt);
  const grades = (results: readonly { correct: boolean }[]): boolean[] => results.map(({ correct }) => correct);
  return {
    policy: policy.name,
    certificate: policy.certificate,
    questions: rows.length,
    skipped: dataset.skipped,
    gradedBy: dataset.gradedBy,
    ...summaryOf(outcomes),
    premium: { model: premium, ...summaryOf(reference) },
    accuracyGap: pairedBootstrap(grades(outcomes), grades(reference), { seed }),
    ...behaviourOf(dataset, rows, outcomes),
    samples: sampleDecisions(dataset, outcomes),
    rows: outcomes.map(({ called, chosen, correct, costUsd }, index) => ({
      id: rows[index]!.question.id,
      called,
      chosen,
      correct,
      costUsd,
    })),
  };
}

async function arbitrate(arbitrator: Arbitrator, dataset: Dataset, row: Row): Promise<Outcome> {
  let calls: DecisionRecord['calls'] = [];
  let step: StepResult | undefined;
  try {
    step = await arbitrator.step(row.request, { onDecision: (record) => (calls = record.calls) });
  } catch (error) {
    // A step without an answer is wrong, and its calls are still paid for.
    if (!(error instanceof DaaError && error.code === 'no-answer')) throw error;
  }
  const called = calls.map(({ model }) => model);
  const asked = attemptsOf(dataset, row, called);
  const content = ({ text, toolCalls }: Pick<StepResult, 'text' | 'toolCalls'>): unknown => [
    text,
    toolCalls.map((call) => [call.name, call.arguments]),
  ];
  const chosen = asked.find(
    ({ candidate }) => candidate.model === step?.chosen && isDeepStrictEqual(content(candidate.answer!), content(step)),
  );
  if (chosen) return outcomeOf(asked, chosen);
  return {
    ...outcomeOf(asked, premiumAttempt(row)),
    chosen: step?.chosen ?? '',
    correct: false,
    agreesWithPremium: false,
  };
}
