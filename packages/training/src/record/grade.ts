import { concludesWith, givesExpected } from '@daa/diversity';
import { describe, inspect, transcriptOf } from '@daa/engine';
import {
  answerOf,
  argumentsText,
  judgeResponse,
  parseArguments,
  requestOf,
  type Agreement,
  type Answer,
  type Diversity,
  type Ask,
  type Question,
  type RecordedSample,
  type Reply,
} from '@daa/spec';
import { z } from 'zod';

/** Says whether an answer is right. Return nothing to leave the answer to the usual grading. */
export type Grader = (answer: Answer, question: Question) => boolean | undefined | Promise<boolean | undefined>;

const expectedCalls = z.object({
  toolCalls: z.array(z.object({ name: z.string(), arguments: z.unknown().default({}) })),
});

/** `expected` is a final answer of any JSON type, or `{ toolCalls: [...] }`. */
function expectedReply(expected: unknown): Reply {
  const calls = expectedCalls.safeParse(expected).data?.toolCalls;
  if (calls)
    return { text: '', toolCalls: calls.map((call) => ({ ...call, arguments: parseArguments(argumentsText(call)) })) };
  // The tags mark all of it as the final answer, however long it is.
  return { text: `<answer>${labelOf({ expected })}</answer>`, toolCalls: [] };
}

/** The expected final answer, unless the question expects tool calls or has no label. */
function labelOf({ expected }: Pick<Question, 'expected'>): string | undefined {
  if (expectedCalls.safeParse(expected).success) return undefined;
  return typeof expected === 'string' ? expected : JSON.stringify(expected);
}

/** What answers are graded against: the label, or else the premium model's answer. */
export function referenceOf({ expected }: Question, premium: RecordedSample | undefined): Reply | undefined {
  if (expected !== undefined) return expectedReply(expected);
  return premium && { text: premium.text ?? '', toolCalls: answerOf(premium).toolCalls };
}

/** Compares an answer with its reference. `broken` is an answer that no judge could save. */
export async function compareWith(
  answer: Answer,
  reference: Reply,
  question: Question,
  diversity: Diversity,
): Promise<Agreement | 'broken'> {
  const request = requestOf(question);
  // An extractor that fails has not shown the answer to be wrong.
  const { reading, fault } = await inspect(answer, request, diversity, (error) => {
    throw error;
  });
  if (fault) return 'broken';
  const label = labelOf(question);
  if (label !== undefined && givesExpected({ reply: answer, reading, request }, label)) return 'same';
  const wanted = await (diversity.readAsync?.(reference, request) ?? diversity.read(reference, request));
  // A label of no tool calls accepts any text.
  if (wanted.kind === 'empty') return reading.kind === 'tool-calls' ? 'broken' : 'same';
  return diversity.compare(reading, wanted);
}

/** Whether an answer concludes with the expected number. It is the last resort where there is no judge. */
export function concludesWithLabel({ text }: Answer, question: Question): boolean {
  const label = labelOf(question);
  return label !== undefined && concludesWith(text, label, requestOf(question));
}

/** A reply that holds no verdict counts as wrong. */
export async function gradeByJudge(judge: Ask, answer: Answer, reference: Reply, question: Question): Promise<boolean> {
  const { correct } = await judgeResponse(judge, {
    question: transcriptOf(requestOf(question)),
    reference: describe(reference),
    response: describe(answer),
  });
  return correct ?? false;
}
