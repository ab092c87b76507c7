import { costOf, usageOf, type Model } from '@daa/spec';
import { mean, standardError } from '@daa/stats';
import type { RecordingPlan } from './plan.ts';

export interface CostRange {
  costUsd: number;
  lowUsd: number;
  highUsd: number;
}

export interface ModelEstimate extends CostRange {
  model: string;
  calls: number;
  /** Answers that are already paid for. */
  reused: number;
  /** The mean length of the answers so far, or a guess. */
  outputTokens: number;
  /** False while the model has given no answer to go by. */
  measured: boolean;
}

const GUESSED_OUTPUT_TOKENS = { low: 10, usual: 400, high: 4000 };
/** Lengths are skewed and the sample is small, so the range is wide: this many standard errors, or this share. */
const RANGE = { standardErrors: 3, leastShare: 0.5 };
/** Vendors cache no shorter prompt. */
const LEAST_CACHED_TOKENS = 1024;

/** What the answers that are still missing will cost, going by those that are there. */
export function estimateRecording(plan: RecordingPlan): ModelEstimate[] {
  const { premium, economy = [] } = plan.options;
  return [premium, ...economy].map((model) => estimateModel(plan, model));
}

function estimateModel({ questions }: RecordingPlan, model: Model): ModelEstimate {
  const slots = questions.flatMap(({ slots, inputTokens, request }) =>
    slots.flatMap((slot) => (slot.model === model ? [{ ...slot, inputTokens, limit: request.maxOutputTokens }] : [])),
  );
  const answered = slots.filter((slot) => slot.answer);
  const open = slots.filter((slot) => !slot.answer);
  // Earlier answers may be the short ones that a lower limit let through.
  const sample = answered.some((slot) => slot.isNew) ? answered.filter((slot) => slot.isNew) : answered;
  const lengths = sample.map(({ answer }) => answer!.outputTokens);
  const measured = sample.length > 0;
  const usual = mean(lengths);
  const error = lengths.length > 1 ? RANGE.standardErrors * standardError(lengths) : usual;
  const reach = Math.max(error, RANGE.leastShare * usual);
  const output = measured ? { low: Math.max(0, usual - reach), usual, high: usual + reach } : GUESSED_OUTPUT_TOKENS;
  // A vendor's count differs from the estimate by its tokenizer, and by what it adds to each prompt.
  const inputScale =
    mean(sample.map(({ answer }) => answer!.inputTokens)) / mean(sample.map((slot) => slot.inputTokens)) || 1;

  const total = (outputTokens: number, inputShare: number, cached = false): number =>
    open.reduce((sum, { inputTokens, limit = Infinity }) => {
      const input = inputTokens * inputScale * inputShare;
      const prompt = cached && input >= LEAST_CACHED_TOKENS ? { cachedInput: input } : { input };
      return sum + costOf(model.price!, usageOf({ ...prompt, output: Math.min(outputTokens, limit) }));
    }, 0);
  return {
    model: model.name,
    calls: open.length,
    reused: answered.length,
    outputTokens: Math.round(Math.min(output.usual, open[0]?.limit ?? Infinity)),
    measured,
    costUsd: total(output.usual, 1),
    lowUsd: total(output.low, 1 - RANGE.leastShare / 2, true),
    highUsd: total(output.high, 1 + RANGE.leastShare),
  };
}

export function totalEstimate(parts: readonly CostRange[]): CostRange {
  const sum = (field: keyof CostRange): number => parts.reduce((total, part) => total + part[field], 0);
  return { costUsd: sum('costUsd'), lowUsd: sum('lowUsd'), highUsd: sum('highUsd') };
}
