import { errorMessage, type Answer, type Grade, type ModelRequest } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { describe, judgeRequest, transcriptOf } from '../decision/prompts.ts';
import type { LiveStep } from '../live/live-step.ts';
import type { Loss } from './bound.ts';

/** Two answers to one request, which differ. */
export interface Disagreement {
  request: ModelRequest;
  cheap: Answer;
  premium: Answer;
}

const JUDGE_INSTRUCTION =
  'A conversation and two candidates for its next response follow. Reply with only EQUAL if they differ in nothing ' +
  'that matters, and with only FIRST or SECOND if that one is better. If you are unsure, reply with only UNSURE.';
const JUDGE_VERDICT = /^[*"`]*(EQUAL|FIRST|SECOND)[*"`.]*$/i;
const REVIEW_CHARACTERS = 4000;

/** Undefined when `grade` gives anything but true or false. It never rejects. */
export async function gradeBoth(
  grade: Grade,
  { request, cheap, premium }: Disagreement,
  warn: (message: string) => void,
): Promise<Loss | undefined> {
  try {
    const grades = await Promise.all([premium, cheap].map(async (answer) => grade(answer, request)));
    if (grades.every((each) => typeof each === 'boolean')) return (Number(grades[0]) - Number(grades[1])) as Loss;
    if (!grades.includes(undefined))
      warn('grade failed: it returned neither true nor false, so the disagreement counts as a loss');
  } catch (error) {
    warn(`grade failed: ${errorMessage(error)}`);
  }
  return undefined;
}

/** The two answers as text, in the order drawn. */
function blinded({ cheap, premium }: Disagreement, isCheapFirst: boolean): [string, string] {
  return isCheapFirst ? [describe(cheap), describe(premium)] : [describe(premium), describe(cheap)];
}

/** Whether the judge clearly finds the cheap answer no worse. Its preference for the cheap one is not taken as a win. */
export async function isJudgedHarmless(step: LiveStep, pair: Disagreement, isCheapFirst: boolean): Promise<boolean> {
  const { judge, premium } = step.setup;
  const [first, second] = blinded(pair, isCheapFirst);
  const request = judgeRequest(JUDGE_INSTRUCTION, { conversation: transcriptOf(pair.request), first, second });
  try {
    const { answer } = await step.consult(judge ?? premium, 'judge', new Prompt(request));
    const verdict = JUDGE_VERDICT.exec(answer.text.trim())?.[1]!.toUpperCase();
    return verdict === 'EQUAL' || verdict === (isCheapFirst ? 'FIRST' : 'SECOND');
  } catch {
    return false;
  }
}

export function textForReview(
  pair: Disagreement,
  isCheapFirst: boolean,
): { request: string; answers: [string, string] } {
  // A slice of a string keeps the whole of it alive, and a copy does not.
  const end = (text: string): string =>
    text.length > REVIEW_CHARACTERS ? `[…] ${Buffer.from(text.slice(-REVIEW_CHARACTERS)).toString()}` : text;
  const [first, second] = blinded(pair, isCheapFirst);
  return { request: end(transcriptOf(pair.request)), answers: [end(first), end(second)] };
}
