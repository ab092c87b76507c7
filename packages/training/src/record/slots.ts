import {
  answerOf,
  costOf,
  recordedUsage,
  sampleOf,
  type Model,
  type RecordedAnswer,
  type RecordedQuestion,
  type RecordedSample,
} from '@daa/spec';
import { digestOf } from './digests.ts';
import { referenceOf } from './grade.ts';
import type { JournalEntry } from './journal.ts';

/** One answer of one model to one question. */
export interface Slot {
  id: string;
  model: Model;
  sample: number;
  answer?: RecordedSample;
  /** Set when this run bought the answer. */
  isNew?: boolean;
  /** Set when the recording held an answer here before this run. */
  wasRecorded?: boolean;
  /** Set once the verifier, if there is one, has had its say. */
  isChecked?: boolean;
  /** A grade that the rules did not give. It holds for as long as the reference stays the same. */
  verdict?: { reference: string; correct: boolean; isLabel?: boolean };
}

/** The limit on output tokens that a call would ask for now, and the question's own. */
interface OutputLimit {
  asked: number | undefined;
  own: number | undefined;
}

/** Where answers to a question may already be. */
export interface Holdings {
  premium: Model;
  limit: OutputLimit;
  /** The task itself, where the task file is a recording. */
  task: RecordedQuestion | undefined;
  recorded: RecordedQuestion[];
  journal: Map<string, JournalEntry[]>;
}

/** False for the answer of another model under the same name, and for one that a higher limit would let finish. */
export function isCurrent(
  answer: RecordedSample,
  modelId: string | undefined,
  model: Model,
  { asked, own }: OutputLimit,
): boolean {
  if (modelId !== undefined && modelId !== model.modelId) return false;
  if (answer.finishReason !== 'length') return true;
  const earlier = answer.cutOffAt ?? own;
  // With no limit of ours, the vendor's own cut it off.
  return earlier === undefined ? (asked ?? 0) <= answer.outputTokens : (asked ?? Infinity) <= earlier;
}

export function replyDigest(answer: RecordedSample): string {
  const { text, toolCalls } = answerOf(answer);
  return digestOf([text, toolCalls]);
}

/** Fills a slot with what was already paid for, at today's price. */
export function findSlot(key: string, model: Model, sample: number, holdings: Holdings): Slot {
  const { premium, limit, task, recorded, journal } = holdings;
  const slot: Slot = { id: `${key}/${sample}/${model.name}`, model, sample };
  const entries = journal.get(slot.id) ?? [];
  const fits = (row: RecordedQuestion): boolean => {
    const answer = sampleOf(row, model.name, sample);
    return answer !== undefined && isCurrent(answer, row.answers[model.name]!.modelId, model, limit);
  };
  const rows = (task ? [task, ...recorded] : recorded).filter(fits);
  const found =
    (rows[0] && sampleOf(rows[0], model.name, sample)) ??
    entries.findLast(({ answer, modelId }) => answer && isCurrent(answer, modelId, model, limit))?.answer;
  if (!found) return slot;

  const { samples, modelId, correct, judged, ...answer }: RecordedAnswer = found;
  if (answer.inputTokens + answer.outputTokens > 0) answer.costUsd = costOf(model.price!, recordedUsage(answer));
  slot.answer = answer;
  const reply = replyDigest(answer);
  for (const row of rows.toReversed()) {
    const copy = sampleOf(row, model.name, sample)!;
    if (replyDigest(copy) !== reply) continue;
    if (copy.checkDigest !== undefined && answer.checkDigest === undefined) {
      const { passedCheck, checkCostUsd, checkDigest } = copy;
      Object.assign(answer, { passedCheck, checkCostUsd, checkDigest });
    }
    // The rules need a reference, and the recorder names each answer's model. Any other grade is somebody's label.
    const isUnnamed = row === task && row.answers[model.name]!.modelId === undefined;
    const isForeign = !row.gradedBy && (isUnnamed || row.expected === undefined);
    if (copy.correct === undefined || !(copy.judged || isForeign)) continue;
    const reference = digestOf(referenceOf(row, sampleOf(row, premium.name)) ?? null);
    slot.verdict = { reference, correct: copy.correct, isLabel: !row.gradedBy };
  }
  for (const entry of entries) {
    if ((entry.reply ?? reply) !== reply) continue;
    slot.verdict = entry.verdict ?? slot.verdict;
    Object.assign(answer, entry.check);
  }
  return slot;
}
