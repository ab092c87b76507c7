import { createDiversity } from '@daa/diversity';
import { createEncoder } from '@daa/encoder';
import { examine } from '@daa/engine';
import { observe } from '@daa/router/fit';
import {
  answerOf,
  InputError,
  requestOf,
  traceOf,
  type Candidate,
  type Diversity,
  type Encoder,
  type RecordedQuestion,
  type RecordedSample,
} from '@daa/spec';
import type { Attempt, Dataset, Row } from './dataset.ts';

export interface DatasetOptions {
  premium: string;
  encoder?: Encoder;
  diversity?: Diversity;
  onProgress?: (done: number, total: number) => void;
}

function samplesOf({ answers }: RecordedQuestion, model: string): RecordedSample[] {
  const answer = Object.hasOwn(answers, model) ? answers[model] : undefined;
  return answer ? [answer, ...(answer.samples ?? [])] : [];
}

async function prepareRow(
  question: RecordedQuestion,
  models: string[],
  encoder: Encoder,
  diversity: Diversity,
): Promise<Row> {
  const request = requestOf(question);
  const trace = traceOf(request);
  const encoding = await encoder.encode(trace);
  const recorded = models.flatMap((model) => samplesOf(question, model).map((sample) => ({ model, sample })));
  const candidates: Candidate[] = [];
  for (const { model, sample } of recorded)
    candidates.push(examine({ model, answer: answerOf(sample), request, earlier: candidates, diversity }));
  const { task, answers } = observe({ request, trace, encoding, candidates });

  const premiumIsCorrect = recorded[0]!.sample.correct ?? true;
  const attempts = recorded.map(({ sample }, index): Attempt => {
    const { group } = candidates[index]!;
    const agreesWithPremium = index === 0 || group === 0;
    return {
      candidate: { ...candidates[index]!, group: Math.min(group, 0) },
      view: answers.find(({ candidate }) => candidate === index),
      correct: sample.correct ?? (agreesWithPremium && premiumIsCorrect),
      costUsd: sample.costUsd,
      latencyMs: sample.latencyMs,
      group,
      agreesWithPremium,
    };
  });
  const byModel = models.map((model) => attempts.filter(({ candidate }) => candidate.model === model));
  return { question, request, trace, encoding, task, attempts: byModel };
}

/** Reads, compares, encodes and grades a recording. An answer with no label is graded by agreement with the premium's. */
export async function prepareDataset(
  questions: readonly RecordedQuestion[],
  { premium, encoder = createEncoder(), diversity = createDiversity(), onProgress }: DatasetOptions,
): Promise<Dataset> {
  const names = new Set(questions.flatMap(({ answers }) => Object.keys(answers)));
  if (!names.has(premium)) {
    const known = [...names].map((name) => JSON.stringify(name)).join(', ') || 'none';
    throw new InputError(
      `The recording has no answers of the premium model ${JSON.stringify(premium)}. Its models are: ${known}.`,
    );
  }
  const models = [...new Set([premium, ...[...names].sort()])];
  const answered = questions.filter((question) => samplesOf(question, premium).length > 0);
  const rows: Row[] = [];
  for (const question of answered) {
    rows.push(await prepareRow(question, models, encoder, diversity));
    onProgress?.(rows.length, answered.length);
  }
  const isLabelled = (question: RecordedQuestion): boolean =>
    !question.gradedBy &&
    models.every((model) => samplesOf(question, model).every(({ correct }) => correct !== undefined));
  return {
    premium,
    models,
    rows,
    skipped: questions.length - rows.length,
    gradedBy: answered.every(isLabelled) ? 'labels' : 'premium-agreement',
    encoderId: encoder.id,
    diversity,
  };
}
