import { examine } from '@daa/engine';
import { ERROR_THRESHOLD } from '@daa/retry';
import {
  answerOf,
  DaaError,
  InputError,
  type Answer,
  type Diversity,
  type Model,
  type ModelRequest,
  type RecordedAnswer,
  type RecordedQuestion,
  type Reply,
  type Verifier,
} from '@daa/spec';
import type { Buyer } from './buyer.ts';
import { digestOf } from './digests.ts';
import { compareWith, concludesWithLabel, gradeByJudge, referenceOf, type Grader } from './grade.ts';
import type { PlannedQuestion } from './plan.ts';
import type { Slot } from './slots.ts';

export interface GradingOptions {
  diversity: Diversity;
  /** Grades the answers that do not plainly match their reference. */
  judge?: Model;
  grade?: Grader;
  /** What it says of each answer is kept as `passedCheck`. */
  verifier?: Verifier;
}

const CHECK_TIMEOUT_MS = 600_000;

/** Grades and checks a question's answers, and makes its line of the recording. */
export class QuestionGrader {
  /** Answers marked wrong because the rules found no final answer to compare, and there was no judge. */
  unreadable = 0;
  readonly #buyer: Buyer;
  readonly #options: GradingOptions;

  constructor(buyer: Buyer, options: GradingOptions) {
    this.#buyer = buyer;
    this.#options = options;
  }

  async grade(planned: PlannedQuestion): Promise<RecordedQuestion> {
    const { question, slots, others } = planned;
    const reference = referenceOf(question, slots[0]!.answer);
    const answers = Object.assign(Object.create(null) as Record<string, RecordedAnswer>, others);
    let byAgreement = false;

    for (const slot of slots) {
      const { answer, model, sample } = slot;
      if (!answer) continue;
      const own = await this.#options.grade?.(answerOf(answer), question);
      if (own !== undefined && typeof own !== 'boolean')
        throw new InputError(`grade: must return true, false or nothing, and gave ${typeof own}`);
      const verdict =
        own === undefined && slot.verdict?.reference === digestOf(reference ?? null) ? slot.verdict : undefined;
      if (verdict) answer.judged = true;
      byAgreement ||= own === undefined && question.expected === undefined && !verdict?.isLabel;
      answer.correct = own ?? verdict?.correct ?? (reference && (await this.#compare(slot, reference, planned)));
      slot.isChecked = await this.#check(slot, planned);

      // An answer without a grade stays in the journal: in the recording it would pass for unlabelled data.
      const first = answers[model.name];
      if (answer.correct === undefined) continue;
      if (sample === 0) answers[model.name] = { ...answer, modelId: model.modelId };
      else if (first && sample === (first.samples?.length ?? 0) + 1) (first.samples ??= []).push(answer);
    }
    return { ...question, answers, ...(byAgreement && { gradedBy: 'premium-agreement' }) };
  }

  /** Undefined when a judge was needed and was not heard. */
  async #compare(slot: Slot, reference: Reply, { question, slots }: PlannedQuestion): Promise<boolean | undefined> {
    const { diversity, judge } = this.#options;
    if (question.expected === undefined) {
      if (slot === slots[0]) return true;
      // Agreeing with an answer that is known to be wrong is no merit.
      if (slots[0]!.answer!.correct === false) return false;
    }
    const answer = answerOf(slot.answer!);
    const outcome = await compareWith(answer, reference, question, diversity);
    if (outcome === 'same' || outcome === 'broken') return outcome === 'same';
    if (!judge) {
      if (concludesWithLabel(answer, question)) return true;
      if (outcome === 'unknown') this.unreadable++;
      return false;
    }
    try {
      const correct = await gradeByJudge(
        (request) => this.#buyer.consult(slot, judge, request),
        answer,
        reference,
        question,
      );
      this.#buyer.note(slot, { verdict: { reference: digestOf(reference), correct } });
      slot.answer!.judged = true;
      return correct;
    } catch (error) {
      if (error instanceof DaaError) return undefined;
      throw error;
    }
  }

  /** False when the verifier needed a model that was not heard. One that calls no model runs afresh every time. */
  async #check(slot: Slot, { request }: PlannedQuestion): Promise<boolean> {
    const { verifier, diversity } = this.#options;
    const sample = slot.answer!;
    const answer = answerOf(sample);
    if (!verifier || verifier.applies?.(answer) === false) return true;
    let [checkDigest, checkCostUsd, passedCheck] = [undefined as string | undefined, 0, false];
    const ask = async (model: Model, asked: ModelRequest): Promise<Answer> => {
      checkDigest ??= digestOf([model.modelId, asked]);
      if (checkDigest === sample.checkDigest) throw new Error('This check is already paid for');
      const reply = await this.#buyer.consult(slot, model, asked);
      checkCostUsd += reply.costUsd ?? 0;
      return reply;
    };
    try {
      const signal = AbortSignal.timeout(CHECK_TIMEOUT_MS);
      const { fault } = examine({ model: slot.model.name, answer, request, earlier: [], diversity });
      passedCheck = !fault && (await verifier.verify({ request, answer, signal, ask })).error < ERROR_THRESHOLD;
    } catch (error) {
      // Checks written as assertions throw, and that is a failed check.
      if (error instanceof DaaError) {
        if (error.code !== 'no-answer') this.#buyer.countFailure('verifier', error);
        return false;
      }
    }
    if (checkDigest !== undefined && checkDigest === sample.checkDigest) return true;
    const check = { passedCheck, checkDigest, checkCostUsd: checkDigest === undefined ? undefined : checkCostUsd };
    Object.assign(sample, check);
    if (checkDigest !== undefined) this.#buyer.note(slot, { check });
    return true;
  }
}
