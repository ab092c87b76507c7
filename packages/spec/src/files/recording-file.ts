import { validate, type Line } from '@daa/io';
import { z } from 'zod';
import { InputError } from '../errors.ts';
import type { Question, RecordedAnswer, RecordedQuestion } from '../recording.ts';
import { messageSchema, toolSchema } from './conversation-schema.ts';
import { readRows } from './shared-text.ts';

// Exporters write null for a field that has no value.
export function optional<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> {
  return z.preprocess((value) => value ?? undefined, schema.optional()).optional();
}

// Spreadsheet exports quote their numbers, and some logs capitalise roles. Neither is ambiguous.
export const amount = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+(\.\d+)?(e-?\d+)?$/i.test(value) ? Number(value) : value),
  z.number().nonnegative(),
);
const message = z.preprocess((value) => {
  const { role } = Object(value) as { role?: unknown };
  return typeof role === 'string' ? { ...(value as object), role: role.trim().toLowerCase() } : value;
}, messageSchema);
export const recordedSampleSchema = z.object({
  text: optional(z.string()),
  toolCalls: optional(z.array(z.object({ name: z.string(), arguments: z.unknown().default({}) }))),
  finishReason: optional(z.enum(['stop', 'tool-calls', 'length', 'refusal', 'other'])),
  correct: optional(z.boolean()),
  judged: optional(z.boolean()),
  passedCheck: optional(z.boolean()),
  scores: optional(z.record(z.string(), z.union([z.number(), z.string(), z.boolean()]))),
  checkCostUsd: optional(amount),
  checkDigest: optional(z.string()),
  cutOffAt: optional(amount),
  inputTokens: amount,
  cachedInputTokens: optional(amount),
  cacheWriteTokens: optional(amount),
  longCacheWriteTokens: optional(amount),
  outputTokens: amount,
  costUsd: amount,
  latencyMs: optional(amount),
  logprobs: optional(z.array(z.number())),
});
const answerSchema = recordedSampleSchema.extend({
  modelId: optional(z.string()),
  samples: optional(z.array(recordedSampleSchema)),
});

const questionSchema = z.object({
  id: optional(z.union([z.string(), z.number().transform(String)])),
  prompt: optional(z.string().regex(/\S/, 'is empty')),
  messages: optional(z.array(message).min(1, 'is empty')),
  tools: optional(z.array(toolSchema)),
  toolChoice: optional(z.union([z.enum(['auto', 'none', 'required']), z.object({ name: z.string() })])),
  responseFormat: optional(z.looseObject({ schema: z.record(z.string(), z.unknown()).optional() })),
  parallelToolCalls: optional(z.boolean()),
  maxOutputTokens: optional(z.int().positive()),
  temperature: optional(amount),
  topP: optional(amount),
  stop: optional(z.array(z.string())),
  reasoningEffort: optional(z.string()),
  vendorFields: optional(z.record(z.string(), z.record(z.string(), z.unknown()))),
  conversation: optional(z.string()),
  time: optional(z.string()),
  expected: optional(z.unknown()),
  tags: optional(z.array(z.string())),
});

const recordingFields = z.object({
  answers: z.custom<Record<string, unknown>>(
    (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
    'expected an object of answers by model name; a task file needs `daa record` first',
  ),
  gradedBy: optional(z.literal('premium-agreement')),
});

export function parseQuestion({ value, line }: Line<unknown>, place: string): Question {
  const { id = `line-${line}`, prompt, messages, ...rest } = validate(questionSchema, value, place);
  if (messages && prompt !== undefined) throw new InputError(`${place}: has both "prompt" and "messages"; keep one`);
  if (messages) return { id, messages, ...rest };
  if (prompt === undefined) throw new InputError(`${place}: needs "prompt" or "messages"`);
  return { id, messages: [{ role: 'user', content: prompt }], ...rest };
}

export function parseRecordedQuestion(row: Line<unknown>, place: string): RecordedQuestion {
  const question = parseQuestion(row, place);
  const fields = validate(recordingFields, row.value, place);
  const answers = Object.create(null) as Record<string, RecordedAnswer>;
  for (const [model, answer] of Object.entries(fields.answers)) {
    if (answer !== null) answers[model] = validate(answerSchema, answer, `${place}: answers[${JSON.stringify(model)}]`);
  }
  return { ...question, ...fields, answers };
}

type Rows = AsyncIterable<Line<unknown>> | Iterable<Line<unknown>>;

export async function collect<Row extends Question>(
  path: string,
  rows: Rows,
  parse: (row: Line<unknown>, place: string) => Row,
): Promise<Row[]> {
  const questions: Row[] = [];
  const lineOfId = new Map<string, number>();
  for await (const row of rows) {
    const place = `${path}, line ${row.line}`;
    const question = parse(row, place);
    const earlier = lineOfId.get(question.id);
    if (earlier)
      throw new InputError(`${place}: id: ${JSON.stringify(question.id)} is already used on line ${earlier}`);
    lineOfId.set(question.id, row.line);
    questions.push(question);
  }
  if (questions.length === 0) throw new InputError(`${path}: holds no questions`);
  return questions;
}

export function readRecording(path: string): Promise<RecordedQuestion[]> {
  return collect(path, readRows(path), parseRecordedQuestion);
}
