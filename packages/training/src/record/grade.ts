import { examine, judgeVerifier } from '@daa/engine';
import {
  argumentsText,
  parseArguments,
  requestOf,
  type Agreement,
  type Answer,
  type Diversity,
  type Model,
  type Question,
  type Reply,
  type VerifyContext,
} from '@daa/spec';
import { z } from 'zod';

/** Says whether an answer is right. Return nothing to leave the answer to the usual grading. */
export type Grader = (answer: Answer, question: Question) => boolean | undefined | Promise<boolean | undefined>;

const expectedCalls = z.object({
  toolCalls: z.array(z.object({ name: z.string(), arguments: z.unknown().default({}) })),
});

/** `expected` is a final answer of any JSON type, or `{ toolCalls: [...] }`. */
export function expectedReply(expected: unknown): Reply {
  const calls = expectedCalls.safeParse(expected).data?.toolCalls;
  if (calls)
    return { text: '', toolCalls: calls.map((call) => ({ ...call, arguments: parseArguments(argumentsText(call)) })) };
  // The tags mark all of it as the final answer, however long it is.
  return {
    text: `<answer>${typeof expected === 'string' ? expected : JSON.stringify(expected)}</answer>`,
    toolCalls: [],
  };
}

/** Compares an answer with its reference. `broken` is an answer that no judge could save. */
export function compareWith(
  answer: Answer,
  reference: Reply,
  question: Question,
  diversity: Diversity,
): Agreement | 'broken' {
  const request = requestOf(question);
  const { reading, fault } = examine({ model: '', answer, request, earlier: [], diversity });
  if (fault) return 'broken';
  const wanted = diversity.read(reference, request);
  // A label of no tool calls accepts any text.
  if (wanted.kind === 'empty') return reading.kind === 'tool-calls' ? 'broken' : 'same';
  return diversity.compare(reading, wanted);
}

export async function gradeByJudge(judge: Model, reference: Reply, context: VerifyContext): Promise<boolean> {
  const criteria = `pass it only if it comes to the same as this reference: ${JSON.stringify(reference)}`;
  return (await judgeVerifier(judge, { criteria }).verify(context)).error === 0;
}
