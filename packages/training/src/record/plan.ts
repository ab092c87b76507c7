import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import {
  costOf,
  estimatePromptTokens,
  InputError,
  requestOf,
  usageOf,
  type Model,
  type Question,
  type RecordedQuestion,
  type RecordedSample,
} from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { readPurchases, type JournalEntry } from './journal.ts';

/** One answer of one model to one question. */
export interface Slot {
  id: string;
  model: Model;
  sample: number;
  answer: RecordedSample | undefined;
  verdict: JournalEntry['verdict'];
}

export interface PlannedQuestion {
  question: Question;
  /** The premium model's comes first. */
  slots: Slot[];
  /** The same question in the recording that is being completed. */
  earlier: RecordedQuestion | undefined;
}

export interface RecordingPlan {
  out: string;
  premium: Model;
  economy: readonly Model[];
  maxOutputTokens: number | undefined;
  questions: PlannedQuestion[];
  /** What earlier, unfinished runs of this job spent. */
  spentUsd: number;
}

export interface PlanOptions {
  out: string;
  premium: Model;
  economy?: readonly Model[];
  /** Answers from each economy model. */
  samples?: number;
  maxOutputTokens?: number;
}

export interface ModelEstimate {
  model: string;
  calls: number;
  /** Answers that are already paid for. */
  reused: number;
  /** The mean length of the answers so far, or a guess. */
  outputTokens: number;
  costUsd: number;
}

const GUESSED_OUTPUT_TOKENS = 400;

/** Works out which answers are still to be bought. It calls no model. */
export async function planRecording(tasks: readonly Question[], options: PlanOptions): Promise<RecordingPlan> {
  const { out, premium, economy = [], samples = 1, maxOutputTokens } = options;
  const unpriced = [premium, ...economy].find((model) => !model.price);
  if (unpriced)
    throw new InputError(`${unpriced.name}: has no price, and a recording needs each answer's cost. Set its "price".`);

  const earlier = byRequest(existsSync(out) ? await readRecording(out) : []);
  const wanted = byRequest(tasks);
  const stray = [...earlier].find(([key]) => !wanted.has(key))?.[1];
  if (stray)
    throw new InputError(
      `${out}: holds the question ${JSON.stringify(stray.id)}, which the tasks do not. Record to another file.`,
    );

  const entries = await readPurchases(out);
  const entriesOf = Map.groupBy(entries, (entry) => entry.slot);
  const questions = [...wanted].map(([key, question]): PlannedQuestion => {
    const slots = [premium, ...economy].flatMap((model) => {
      const first = earlier.get(key)?.answers[model.name];
      const { samples: further = [], ...firstAlone } = first ?? {};
      const stored = first ? [firstAlone as RecordedSample, ...further] : [];
      return Array.from({ length: Math.max(stored.length, model === premium ? 1 : samples) }, (_, sample): Slot => {
        const id = `${key}/${sample}/${model.name}`;
        const paid = entriesOf.get(id) ?? [];
        const answer = stored[sample] ?? paid.findLast((entry) => entry.answer)?.answer;
        return { id, model, sample, answer, verdict: paid.findLast((entry) => entry.verdict)?.verdict };
      });
    });
    return { question, slots, earlier: earlier.get(key) };
  });
  const spentUsd = entries.reduce((sum, entry) => sum + entry.spentUsd, 0);
  return { out, premium, economy, maxOutputTokens, questions, spentUsd };
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);
}

// Keyed by content, so that tasks can be renamed, relabelled or moved without being bought again.
function byRequest<Row extends Question>(questions: readonly Row[]): Map<string, Row> {
  const seen = new Map<string, number>();
  return new Map(
    questions.map((question) => {
      const digest = digestOf(requestOf(question));
      seen.set(digest, (seen.get(digest) ?? 0) + 1);
      return [`${digest}.${seen.get(digest)}`, question];
    }),
  );
}

export function estimateRecording({
  premium,
  economy,
  questions,
  maxOutputTokens = Infinity,
}: RecordingPlan): ModelEstimate[] {
  const slots = questions.flatMap(({ question, slots: own }) => {
    const input = estimatePromptTokens(question);
    return own.map((slot) => ({ ...slot, input }));
  });
  return [premium, ...economy].map((model) => {
    const own = slots.filter((slot) => slot.model === model);
    const lengths = own.flatMap((slot) => slot.answer?.outputTokens ?? []);
    const mean =
      lengths.length > 0 ? lengths.reduce((sum, length) => sum + length) / lengths.length : GUESSED_OUTPUT_TOKENS;
    const output = Math.min(Math.round(mean), maxOutputTokens);
    const open = own.filter((slot) => !slot.answer);
    const costUsd = open.reduce((sum, { input }) => sum + costOf(model.price!, usageOf({ input, output })), 0);
    return { model: model.name, calls: open.length, reused: lengths.length, outputTokens: output, costUsd };
  });
}
