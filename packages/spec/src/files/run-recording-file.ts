import { validate, type Line } from '@daa/io';
import { z } from 'zod';
import { InputError } from '../errors.ts';
import type { RecordedRun, RecordedTask } from '../run-recording.ts';
import { amount, collect, optional, parseQuestion, recordedSampleSchema } from './recording-file.ts';
import { readRows } from './shared-text.ts';

const role = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['system', 'developer', 'user', 'assistant', 'tool']));

const stepSchema = recordedSampleSchema.pick({ text: true, toolCalls: true }).extend({
  costUsd: optional(amount),
  then: optional(z.array(z.looseObject({ role, content: z.unknown().optional() }))),
});

const trialsSchema = z.array(
  z.object({
    success: z.boolean(),
    costUsd: amount,
    passedCheck: optional(z.boolean()),
    latencyMs: optional(amount),
    steps: optional(z.array(stepSchema)),
  }),
);

function parseTask(row: Line<unknown>, place: string): RecordedTask {
  const question = parseQuestion(row, place);
  const { runs: listed } = row.value as { runs?: unknown };
  if (typeof listed !== 'object' || listed === null || Array.isArray(listed))
    throw new InputError(`${place}: runs: expected an object with a list of trials for each model`);
  const runs = Object.create(null) as Record<string, RecordedRun[]>;
  for (const [model, value] of Object.entries(listed)) {
    const trials = validate(trialsSchema, value ?? [], `${place}: runs[${JSON.stringify(model)}]`);
    if (trials.length > 0) runs[model] = trials;
  }
  return { ...question, ...validate(z.object({ group: optional(z.string()) }), row.value, place), runs };
}

export function readRunRecording(path: string): Promise<RecordedTask[]> {
  return collect(path, readRows(path), parseTask);
}

/** Whether a file records whole runs rather than single answers, by its first line. */
export async function holdsRuns(path: string): Promise<boolean> {
  for await (const { value } of readRows(path)) {
    const row = Object(value) as object;
    return 'runs' in row && !('answers' in row);
  }
  return false;
}
