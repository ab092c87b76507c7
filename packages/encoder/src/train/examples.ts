import { basename } from 'node:path';
import { readJsonLines, validate } from '@daa/io';
import { InputError, traceOf, type Message, type RecordedQuestion } from '@daa/spec';
import { messageSchema, readRecording } from '@daa/spec/files';
import { z } from 'zod';

/** A labelled trace, or a question of known difficulty. */
export type Example = {
  /** Results are broken down by it. */
  kind: string;
  /** Examples of one task stay on the same side of every split. */
  group: string;
  /** The task comes first, as in `Trace.steps`. */
  steps: readonly string[];
} & (
  | { /** An index into `steps`, or null when nothing went wrong. */ firstMistake: number | null }
  | { /** The share of answers that were wrong. */ difficulty: number }
);

const index = z.int().nonnegative();
const label = z.union([z.string(), z.number().transform(String)]).nullish();
const messages = z.array(messageSchema).min(1, 'is empty');
const ownSchema = z.object({ messages, firstMistake: index.nullable(), kind: label, group: label });
const bigBenchSchema = z.object({ input: z.string(), steps: z.array(z.string()), mistake_index: index.nullable() });
const agentProcessSchema = z.object({ messages, step_labels: z.record(z.string().regex(/^\d+$/), z.number()) });

type LabelledTrace = Partial<Example> & { steps: readonly string[]; firstMistake: number | null };

function fromMessages(conversation: Message[], firstMistake: number | null, place: string): LabelledTrace {
  const { steps } = traceOf({ messages: conversation });
  if (steps.length === 0) throw new InputError(`${place}: messages: holds only system messages`);
  if (firstMistake === null) return { steps, firstMistake };
  const role = conversation[firstMistake]?.role;
  if (role !== 'assistant' && role !== 'tool') {
    const found = role ? `is a ${role} message` : 'is past the last message';
    throw new InputError(`${place}: the first mistake, at index ${firstMistake} counted from 0, ${found}`);
  }
  return { steps, firstMistake: traceOf({ messages: conversation.slice(0, firstMistake) }).steps.length };
}

function parseTrace(row: Record<string, unknown>, place: string): LabelledTrace {
  if ('mistake_index' in row) {
    const { input, steps, mistake_index: mistake } = validate(bigBenchSchema, row, place);
    const replies = steps.map((content): Message => ({ role: 'assistant', content }));
    return fromMessages([{ role: 'user', content: input }, ...replies], mistake === null ? null : mistake + 1, place);
  }
  if ('step_labels' in row) {
    const trace = validate(agentProcessSchema, row, place);
    // Keys that are whole numbers come in rising order.
    const mistake = Object.entries(trace.step_labels).find(([, verdict]) => verdict < 0);
    return fromMessages(trace.messages, mistake ? Number(mistake[0]) : null, place);
  }
  const { kind, group, ...trace } = validate(ownSchema, row, place);
  return { ...fromMessages(trace.messages, trace.firstMistake, place), ...(kind && { kind }), ...(group && { group }) };
}

function fromQuestion(question: RecordedQuestion, kind: string): Example[] {
  const grades = Object.values(question.answers)
    .flatMap((answer) => [answer, ...(answer.samples ?? [])])
    .flatMap(({ correct }) => correct ?? []);
  const { task, steps } = traceOf(question);
  if (grades.length === 0 || steps.length === 0) return [];
  return [{ kind, group: task, steps, difficulty: grades.filter((correct) => !correct).length / grades.length }];
}

/** Reads labelled traces (in DAA's, BIG-Bench Mistake's or AgentProcessBench's format), or a graded recording. */
export async function readExamples(path: string): Promise<Example[]> {
  const kind = basename(path).replace(/(\.jsonl?)?(\.gz)?$/i, '');
  let examples: Example[] = [];
  for await (const { value, line } of readJsonLines(path, z.looseObject({}))) {
    if (examples.length === 0 && 'answers' in value) {
      examples = (await readRecording(path)).flatMap((question) => fromQuestion(question, kind));
      if (examples.length === 0) throw new InputError(`${path}: no answer has "correct", so difficulty is unknown`);
      break;
    }
    const trace = parseTrace(value, `${path}, line ${line}`);
    examples.push({ kind, group: trace.steps[0]!, ...trace });
  }
  if (examples.length === 0) throw new InputError(`${path}: holds no traces`);
  return examples;
}
