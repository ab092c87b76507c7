import { describe, examine, transcriptOf } from '@daa/engine';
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

const BOLD_NUMBER = /\*\*[^*\d]{0,40}\d[^*]{0,40}\*\*/;
const SENTENCE_END = /\n|(?<=[.!?]) (?=\p{Lu})/u;
const GROUNDS = /(?<=\d.*) (?:because|since|in|for|after|across) .*\d.*/;
const MAX_SENTENCE_LENGTH = 300;

/** `expected` is a final answer of any JSON type, or `{ toolCalls: [...] }`. */
function expectedReply(expected: unknown): Reply {
  const calls = expectedCalls.safeParse(expected).data?.toolCalls;
  if (calls)
    return { text: '', toolCalls: calls.map((call) => ({ ...call, arguments: parseArguments(argumentsText(call)) })) };
  // The tags mark all of it as the final answer, however long it is.
  return {
    text: `<answer>${typeof expected === 'string' ? expected : JSON.stringify(expected)}</answer>`,
    toolCalls: [],
  };
}

/** What answers are graded against: the label, or else the premium model's answer. */
export function referenceOf({ expected }: Question, premium: RecordedSample | undefined): Reply | undefined {
  if (expected !== undefined) return expectedReply(expected);
  return premium && { text: premium.text ?? '', toolCalls: answerOf(premium).toolCalls };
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

/**
 * Whether an answer concludes with the expected number, as in "Ann has 4 × 5 = 20 apples". That is too loose for two
 * models to agree by, but one is very unlikely to hit a known label by chance.
 */
export function concludesWithLabel(answer: Answer, question: Question, diversity: Diversity): boolean {
  const { expected } = question;
  if (typeof expected !== 'number' && !(typeof expected === 'string' && /^\W{0,2}\d[\d,.]*%?$/.test(expected)))
    return false;
  const request = requestOf(question);
  const sentences = diversity.read(answer, request).value.split(SENTENCE_END);
  const stressed = sentences.filter((sentence) => BOLD_NUMBER.test(sentence));
  const conclusion = stressed.length === 1 ? stressed[0]! : sentences.at(-1)!;
  if (conclusion.length > MAX_SENTENCE_LENGTH) return false;
  const text = conclusion.replaceAll('**', '').replace(GROUNDS, '').split('=').at(-1)!;
  return compareWith({ ...answer, text }, expectedReply(expected), question, diversity) === 'same';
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
