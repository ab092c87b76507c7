import { createRandom } from '@daa/spec';
import type { Buyer } from './buyer.ts';
import { estimateRecording, totalEstimate, type CostRange, type ModelEstimate } from './estimate.ts';
import type { PlannedQuestion, RecordingPlan } from './plan.ts';

/** A moment at which a person may want to stop. `rest` is what finishing would cost, judges and verifiers included. */
export type Checkpoint =
  | { type: 'estimate' | 'over-estimate'; spentUsd: number; rest: CostRange; models: ModelEstimate[] }
  | { type: 'grading'; problem: string };

const PILOT_QUESTIONS = 5;
const GRADED_QUESTIONS = 20;
/** Less than this is not worth an interruption. */
const LEAST_ALARM_USD = 0.1;
const BROKEN = { rightAtMost: 0.1, cutOffAtLeast: 0.5 };

/** Says what looks wrong with the premium model's grades so far, if anything does. */
export function gradingProblem({ questions, options }: RecordingPlan): string | undefined {
  const answers = questions.flatMap(({ slots: [slot] }) => (slot!.answer?.correct === undefined ? [] : [slot!.answer]));
  if (answers.length < Math.min(GRADED_QUESTIONS, Math.max(PILOT_QUESTIONS, questions.length))) return undefined;
  const { name } = options.premium;
  const cutOff = answers.filter((answer) => answer.finishReason === 'length').length;
  if (cutOff >= BROKEN.cutOffAtLeast * answers.length)
    return `${cutOff} of ${name}'s ${answers.length} answers were cut off. Raise --max-tokens.`;
  const right = answers.filter((answer) => answer.correct).length;
  if (right > BROKEN.rightAtMost * answers.length) return undefined;
  const { question, slots } = questions.find(({ slots }) => slots[0]!.answer?.correct === false)!;
  const { text, toolCalls } = slots[0]!.answer!;
  const quoted = (value: unknown): string => JSON.stringify(value).replace(/^(.{100}).+(.{100})$/su, '$1…$2');
  const label = question.expected === undefined ? '' : `, and the label is ${quoted(question.expected)}`;
  return (
    `Only ${right} of ${name}'s ${answers.length} answers were graded right, so the grading looks broken. ` +
    `To ${quoted(question.id)} it gave ${quoted(toolCalls ?? text ?? '')}${label}. ` +
    'Check the labels, or set "extract", "judge" or "grade".'
  );
}

/** Buys a few questions from all over the file first, and asks before the rest, and again if they cost too much. */
export class Checkpoints {
  /** The checkpoint at which the answer was no. */
  stoppedAt: Checkpoint | undefined;
  readonly #plan: RecordingPlan;
  readonly #buyer: Buyer;
  readonly #proceed: (checkpoint: Checkpoint) => boolean | Promise<boolean>;
  readonly #open: PlannedQuestion[];
  #limitUsd = Infinity;
  #asking: Promise<void> | undefined;

  constructor(plan: RecordingPlan, buyer: Buyer, proceed: (checkpoint: Checkpoint) => boolean | Promise<boolean>) {
    this.#plan = plan;
    this.#buyer = buyer;
    this.#proceed = proceed;
    this.#open = plan.questions.filter(isOpen);
  }

  /** Gives every question once. Each batch must be finished before the next is asked for. */
  async *batches(): AsyncGenerator<PlannedQuestion[]> {
    const sample = createRandom(1)
      .shuffle([...this.#open])
      .slice(0, GRADED_QUESTIONS);
    const rest = this.#open.filter((planned) => !sample.includes(planned));
    yield this.#plan.questions.filter((planned) => !isOpen(planned));
    const wasQuestioned = await this.#questionGrading();
    yield sample.slice(0, PILOT_QUESTIONS);
    await this.#estimate('estimate');
    yield sample.slice(PILOT_QUESTIONS);
    if (!wasQuestioned) await this.#questionGrading();
    yield rest;
  }

  /** Call it before each question. While a person is being asked, all of them wait. */
  async beforeQuestion(): Promise<void> {
    if (!this.#asking && this.#buyer.spentUsd > this.#limitUsd)
      this.#asking = this.#estimate('over-estimate').finally(() => (this.#asking = undefined));
    await this.#asking;
  }

  async #questionGrading(): Promise<boolean> {
    const problem = this.#open.some(isOpen) && gradingProblem(this.#plan);
    if (problem) await this.#ask({ type: 'grading', problem });
    return Boolean(problem);
  }

  async #estimate(type: 'estimate' | 'over-estimate'): Promise<void> {
    const { spentUsd, gradingUsd } = this.#buyer;
    const models = estimateRecording(this.#plan);
    const left = this.#open.filter(isOpen).length;
    const grading = (gradingUsd * left) / Math.max(1, this.#open.length - left);
    const rest = totalEstimate([...models, { costUsd: grading, lowUsd: grading / 2, highUsd: grading * 2 }]);
    this.#limitUsd = Math.max(spentUsd + rest.highUsd, LEAST_ALARM_USD);
    if (left > 0) await this.#ask({ type, spentUsd, rest, models });
  }

  async #ask(checkpoint: Checkpoint): Promise<void> {
    if (this.#buyer.isStopped || (await this.#proceed(checkpoint))) return;
    this.stoppedAt = checkpoint;
    this.#buyer.stop();
  }
}

function isOpen({ slots }: PlannedQuestion): boolean {
  return slots.some((slot) => !slot.answer);
}
