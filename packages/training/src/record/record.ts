import { createDiversity } from '@daa/diversity';
import { withLock } from '@daa/io';
import { errorMessage, InputError, type RecordedQuestion } from '@daa/spec';
import { writeRecording } from '@daa/spec/files';
import pLimit from 'p-limit';
import { Buyer } from './buyer.ts';
import { Checkpoints, gradingProblem, type Checkpoint } from './checkpoints.ts';
import { keepCopy, stampOf } from './earlier.ts';
import { QuestionGrader, type GradingOptions } from './grader.ts';
import { closePurchases, purchasesFor } from './journal.ts';
import { planRecording, stampsOf, type PlannedQuestion, type RecordingPlan } from './plan.ts';

export interface RecordOptions extends Partial<GradingOptions> {
  /** The most that the job may spend, its earlier unfinished runs included. */
  budgetUsd?: number;
  concurrency?: number;
  /** Stops further calls. Those in flight finish, since they are paid for either way. */
  signal?: AbortSignal;
  /** Says whether to go on: after a few questions, past the estimate, and when the grading looks broken. */
  proceed?: (checkpoint: Checkpoint) => boolean | Promise<boolean>;
  onProgress?: (done: number, total: number) => void;
}

export interface RecordResult {
  questions: RecordedQuestion[];
  /** By this run, judges and failed calls included. */
  spentUsd: number;
  /** Answers, or their grades or checks, that a further run must get. */
  missing: number;
  budgetReached: boolean;
  /** The checkpoint at which `proceed` said no. */
  stoppedAt: Checkpoint | undefined;
  failures: { model: string; count: number; message: string }[];
  /** Answers marked wrong because the rules found no final answer to compare, and there was no judge. */
  unreadable: number;
  /** Answers that reached the limit on output tokens. */
  cutOff: number;
  gradingProblem: string | undefined;
  /** Where the recording was copied before its outdated answers were replaced. */
  keptAs: string | undefined;
}

/** Buys and grades the answers that the plan lacks, and writes the recording with all that it has. */
export async function record(plan: RecordingPlan, options: RecordOptions = {}): Promise<RecordResult> {
  const { judge } = options;
  if (judge && !judge.price)
    throw new InputError(`${judge.name}: has no price, so its calls could not be counted. Set its "price".`);
  const { out } = plan.options;
  return withLock(out, async () => {
    // Another run may have come and gone since the plan was made.
    const isStale = stampsOf(out).join() !== plan.stamps.join();
    return recordAlone(isStale ? await planRecording(plan.tasks, plan.options) : plan, options);
  });
}

async function recordAlone(plan: RecordingPlan, options: RecordOptions): Promise<RecordResult> {
  const { budgetUsd, concurrency = 8, diversity = createDiversity(), signal, proceed, onProgress } = options;
  const { out } = plan.options;
  const journal = purchasesFor(out);
  journal.open();
  const leftUsd = budgetUsd && Math.max(0, budgetUsd - plan.spentUsd);
  const buyer = new Buyer({ journal, diversity, signal, budgetUsd: leftUsd });
  const grader = new QuestionGrader(buyer, { ...options, diversity });
  const checkpoints = proceed && new Checkpoints(plan, buyer, proceed);
  const slots = plan.questions.flatMap((planned) => planned.slots);
  const lines = new Map<PlannedQuestion, RecordedQuestion>();
  let done = 0;

  // Each worker takes a whole question, so a run that stops early leaves few of them half answered.
  async function complete(planned: PlannedQuestion): Promise<void> {
    await checkpoints?.beforeQuestion();
    for (const slot of planned.slots) {
      if (!slot.answer) await buyer.fill(slot, planned.request);
      onProgress?.(++done, slots.length);
    }
    lines.set(planned, await grader.grade(planned));
  }
  for await (const batch of checkpoints?.batches() ?? [plan.questions]) {
    // After a fault nothing more is bought, and the calls in flight are waited for.
    await pLimit(concurrency).map(batch, (planned) => complete(planned).catch((error: Error) => buyer.stop(error)));
  }
  if (buyer.fault && lines.size < plan.questions.length) throw buyer.fault;

  const questions = plan.questions.map((each) => lines.get(each)!).filter(({ answers }) => Object.keys(answers).length);
  const keptAs = await save(plan, questions).catch((error: unknown) => {
    throw buyer.fault ?? new InputError(`${errorMessage(error)}. The answers are safe in ${journal.path}: run again.`);
  });
  if (buyer.fault) throw buyer.fault;
  const missing = slots.filter((slot) => slot.answer?.correct === undefined || !slot.isChecked).length;
  if (missing === 0 || plan.spentUsd + buyer.spentUsd + questions.length === 0)
    await closePurchases(journal, plan.unused);
  return {
    questions,
    spentUsd: buyer.spentUsd,
    missing,
    budgetReached: buyer.budgetReached,
    stoppedAt: checkpoints?.stoppedAt,
    failures: [...buyer.failures].map(([model, failure]) => ({ model, ...failure })),
    unreadable: grader.unreadable,
    cutOff: slots.filter((slot) => slot.answer?.finishReason === 'length').length,
    gradingProblem: gradingProblem(plan),
    keptAs,
  };
}

/** Returns the path of the copy, if the old recording held answers that the new one does not. */
async function save(plan: RecordingPlan, questions: readonly RecordedQuestion[]): Promise<string | undefined> {
  const { out } = plan.options;
  if (questions.length === 0) return undefined;
  if (stampOf(out) !== plan.stamps[0]) throw new InputError(`${out}: another program changed it meanwhile`);
  const dropsAnswers = plan.outdated > 0 || plan.questions.some(({ slots }) => slots.some(isUngradedAgain));
  const keptAs = dropsAnswers ? await keepCopy(out) : undefined;
  await writeRecording(out, questions);
  return keptAs;
}

function isUngradedAgain({ wasRecorded, answer }: PlannedQuestion['slots'][number]): boolean {
  return wasRecorded === true && answer?.correct === undefined;
}
