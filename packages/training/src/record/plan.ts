import {
  estimatePromptTokens,
  InputError,
  requestOf,
  sampleOf,
  type Model,
  type ModelRequest,
  type Question,
  type RecordedQuestion,
} from '@daa/spec';
import { byRequest } from './digests.ts';
import { outdatedQuestions, readEarlier, stampOf } from './earlier.ts';
import { purchasesFor, readPurchases, type JournalEntry } from './journal.ts';
import { findSlot, isCurrent, replyDigest, type Slot } from './slots.ts';

/** A question, with the answers that it already has where the task file is a recording or a log. */
type Task = Question & Partial<Pick<RecordedQuestion, 'answers' | 'gradedBy'>>;

export interface PlannedQuestion {
  question: Question;
  /** As it will be sent. */
  request: ModelRequest;
  /** Estimated. */
  inputTokens: number;
  /** The premium model's comes first. */
  slots: Slot[];
  /** Answers of models outside the pool, which are kept as they are. */
  others: RecordedQuestion['answers'];
}

export interface PlanOptions {
  out: string;
  premium: Model;
  economy?: readonly Model[];
  /** Answers from each economy model. */
  samples?: number;
  /** Replaces each question's own limit. */
  maxOutputTokens?: number;
}

export interface RecordingPlan {
  tasks: readonly Task[];
  options: PlanOptions;
  questions: PlannedQuestion[];
  /** What earlier, unfinished runs of this job spent. */
  spentUsd: number;
  /** Answers in the recording that are of another model id, prompt or setting, or that a higher limit would finish. */
  outdated: number;
  /** Journalled answers that are outdated in the same ways. */
  unused: JournalEntry[];
  /** Of the recording and its journal, when they were read. */
  stamps: string[];
}

export function stampsOf(out: string): string[] {
  return [out, purchasesFor(out).path].map(stampOf);
}

/** Works out which answers are still to be bought. It calls no model, and changes no file. */
export async function planRecording(tasks: readonly Task[], options: PlanOptions): Promise<RecordingPlan> {
  const { out, premium, economy = [], samples = 1, maxOutputTokens } = options;
  const pool = [premium, ...economy];
  const unpriced = pool.find((model) => !model.price);
  if (unpriced)
    throw new InputError(`${unpriced.name}: has no price, and a recording needs each answer's cost. Set its "price".`);

  const stamps = stampsOf(out);
  const { current, copies } = await readEarlier(out);
  const wanted = byRequest(tasks);
  let outdated = outdatedQuestions(out, current, wanted).flatMap(({ answers }) => Object.keys(answers)).length;
  const entries = await readPurchases(out);
  const journal = Map.groupBy(entries, (entry) => entry.slot);
  const used = new Set<JournalEntry>();

  const questions = [...wanted].map(([key, { answers, gradedBy, ...question }]): PlannedQuestion => {
    const request = { ...requestOf(question), ...(maxOutputTokens && { maxOutputTokens }) };
    const limit = { asked: request.maxOutputTokens, own: requestOf(question).maxOutputTokens };
    const task = answers && { ...question, answers, gradedBy };
    const earlier = current.get(key);
    const recorded = [current, ...copies].flatMap((rows) => rows.get(key) ?? []);
    const slots = pool.flatMap((model) => {
      const held = [earlier, task].map((row) => 1 + (row?.answers[model.name]?.samples?.length ?? 0));
      return Array.from({ length: Math.max(...held, model === premium ? 1 : samples) }, (_, sample) =>
        findSlot(key, model, sample, { premium, limit, task, recorded, journal }),
      );
    });
    for (const slot of slots) {
      const { id, model, sample, answer } = slot;
      const before = earlier && sampleOf(earlier, model.name, sample);
      slot.wasRecorded = before !== undefined;
      const fits = before && isCurrent(before, earlier.answers[model.name]!.modelId, model, limit);
      if (before && !(fits && replyDigest(before) === replyDigest(answer!))) outdated++;
      for (const entry of journal.get(id) ?? [])
        if (entry.answer && isCurrent(entry.answer, entry.modelId, model, limit)) used.add(entry);
    }
    const others = Object.assign(Object.create(null) as RecordedQuestion['answers'], earlier?.answers, answers);
    for (const { name } of pool) delete others[name];
    return { question, request, inputTokens: estimatePromptTokens(request), slots, others };
  });
  const spentUsd = entries.reduce((sum, entry) => sum + entry.spentUsd, 0);
  const unused = entries.filter((entry) => entry.answer && !used.has(entry));
  return { tasks, options, questions, spentUsd, outdated, unused, stamps };
}
