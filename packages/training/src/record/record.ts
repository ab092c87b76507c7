import { rm } from 'node:fs/promises';
import { createDiversity } from '@daa/diversity';
import { writeJsonLines } from '@daa/io';
import {
  answerOf,
  DaaError,
  InputError,
  recordedSampleOf,
  requestOf,
  type Answer,
  type Ask,
  type Diversity,
  type Model,
  type RecordedAnswer,
  type RecordedQuestion,
  type RecordedSample,
  type Reply,
} from '@daa/spec';
import pLimit from 'p-limit';
import { Buyer } from './buyer.ts';
import { compareWith, concludesWithLabel, expectedReply, gradeByJudge, type Grader } from './grade.ts';
import { purchasesFor, type Purchases } from './journal.ts';
import { digestOf, type PlannedQuestion, type RecordingPlan, type Slot } from './plan.ts';

export interface RecordOptions {
  /** The most that the job may spend, its earlier unfinished runs included. */
  budgetUsd?: number;
  concurrency?: number;
  diversity?: Diversity;
  /** Grades the answers that do not plainly match their reference. */
  judge?: Model;
  grade?: Grader;
  /** Stops further calls. Those in flight finish, since they are paid for either way. */
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface RecordResult {
  questions: RecordedQuestion[];
  /** By this run, judges and failed calls included. */
  spentUsd: number;
  /** Answers, or their grades, that a further run must get. */
  missing: number;
  budgetReached: boolean;
  failures: { model: string; count: number; message: string }[];
  /** Answers marked wrong because the rules found no final answer to compare, and there was no judge. */
  unreadable: number;
}

interface Job extends Pick<RecordOptions, 'judge' | 'grade'> {
  diversity: Diversity;
  buyer: Buyer;
  journal: Purchases;
  unreadable: number;
}

/** Buys and grades the answers that the plan lacks, and writes the recording with all that it has. */
export async function record(plan: RecordingPlan, options: RecordOptions = {}): Promise<RecordResult> {
  const { budgetUsd, concurrency = 8, diversity = createDiversity(), judge, grade, signal, onProgress } = options;
  if (judge && !judge.price)
    throw new InputError(`${judge.name}: has no price, so its calls could not be counted. Set its "price".`);
  const journal = purchasesFor(plan.out);
  journal.open();
  const buyer = new Buyer({
    journal,
    diversity,
    signal,
    budgetUsd: budgetUsd && Math.max(0, budgetUsd - plan.spentUsd),
  });
  const job: Job = { diversity, judge, grade, buyer, journal, unreadable: 0 };
  const slots = plan.questions.flatMap((planned) => planned.slots);
  let done = 0;

  // Each worker takes a whole question, so a run that stops early leaves few of them half answered.
  const graded = await pLimit(concurrency).map(plan.questions, async (planned) => {
    const request = { ...requestOf(planned.question), maxOutputTokens: plan.maxOutputTokens };
    for (const slot of planned.slots) {
      if (!slot.answer)
        await buyer.buy(slot.id, slot.model, request, (answer) => ({ answer: (slot.answer = recorded(answer)) }));
      onProgress?.(++done, slots.length);
    }
    return gradeQuestion(planned, job);
  });

  const questions = graded.filter((question) => Object.keys(question.answers).length > 0);
  if (questions.length > 0) await writeJsonLines(plan.out, questions);
  const missing = slots.filter((slot) => slot.answer?.correct === undefined).length;
  if (missing === 0 || plan.spentUsd + buyer.spentUsd + questions.length === 0) await rm(journal.path);
  const failures = [...buyer.failures].map(([model, failure]) => ({ model, ...failure }));
  return {
    questions,
    spentUsd: buyer.spentUsd,
    missing,
    budgetReached: buyer.budgetReached,
    failures,
    unreadable: job.unreadable,
  };
}

function recorded(answer: Answer): RecordedSample {
  return recordedSampleOf({ ...answer, costUsd: answer.costUsd! });
}

async function gradeQuestion(planned: PlannedQuestion, job: Job): Promise<RecordedQuestion> {
  const { question, slots, earlier } = planned;
  const premiumAnswer = slots[0]!.answer && answerOf(slots[0]!.answer);
  const labelled = question.expected !== undefined;
  const reference = labelled
    ? expectedReply(question.expected)
    : premiumAnswer && { text: premiumAnswer.text, toolCalls: premiumAnswer.toolCalls };
  const answers = Object.assign(Object.create(null) as Record<string, RecordedAnswer>, earlier?.answers);
  const byModel = new Map<string, RecordedSample[]>();
  let byAgreement = false;

  for (const slot of slots) {
    if (!slot.answer) continue;
    const own = await job.grade?.(answerOf(slot.answer), question);
    if (own !== undefined && typeof own !== 'boolean')
      throw new InputError(`grade: must return true, false or nothing, and gave ${typeof own}`);
    byAgreement ||= own === undefined && !labelled;
    const isReference = !labelled && slot === slots[0];
    const correct = own ?? (isReference || (reference && (await gradeAnswer(slot, reference, planned, job))));
    slot.answer = { ...slot.answer, correct };
    // An answer without a grade stays in the journal: in the recording it would pass for unlabelled data.
    const kept = byModel.get(slot.model.name) ?? [];
    if (correct !== undefined && kept.length === slot.sample) byModel.set(slot.model.name, [...kept, slot.answer]);
  }
  for (const [model, [first, ...samples]] of byModel) {
    if (samples.length >= (answers[model]?.samples?.length ?? 0))
      answers[model] = samples.length > 0 ? { ...first!, samples } : first!;
  }
  return { ...question, answers, ...(byAgreement && { gradedBy: 'premium-agreement' }) };
}

/** Undefined when a judge was needed and gave no verdict. */
async function gradeAnswer(
  slot: Slot,
  reference: Reply,
  { question, earlier }: PlannedQuestion,
  job: Job,
): Promise<boolean | undefined> {
  const answer = answerOf(slot.answer!);
  const { judged, correct: stored } = slot.answer!;
  const outcome = compareWith(answer, reference, question, job.diversity);
  if (outcome === 'same' || outcome === 'broken') return outcome === 'same';
  if (!job.judge) {
    if (concludesWithLabel(answer, question, job.diversity)) return true;
    if (outcome === 'unknown') job.unreadable++;
    return false;
  }

  const digest = digestOf(reference);
  slot.answer!.judged = true;
  if (slot.verdict?.reference === digest) return slot.verdict.correct;
  if (judged && stored !== undefined && JSON.stringify(earlier?.expected) === JSON.stringify(question.expected))
    return stored;
  try {
    const ask: Ask = async (request) =>
      (await job.buyer.buy(slot.id, job.judge!, request)) ??
      Promise.reject(new DaaError('no-answer', 'The judge was not heard'));
    const correct = await gradeByJudge(ask, answer, reference, question);
    job.journal.append({ version: 1, slot: slot.id, spentUsd: 0, verdict: { reference: digest, correct } });
    return correct;
  } catch (error) {
    if (error instanceof DaaError) return undefined;
    throw error;
  }
}
