import { ERROR_THRESHOLD } from '@daa/retry';
import {
  groupOf,
  type Answer,
  type CallRecord,
  type Candidate,
  type CandidateFault,
  type Diversity,
  type ModelRequest,
  type Reading,
} from '@daa/spec';
import type { Rules } from './rules.ts';
import { fitsRequest } from './schema.ts';

/** What an answer shows by itself, before it is compared with others. */
export interface Inspection extends Pick<Candidate, 'answer' | 'reading' | 'fault'> {
  /** A refusal or "I don't know" in plain text. Two of them say nothing of what a better model could do. */
  isNonAnswer?: boolean;
}

/** A candidate, with what the guards need to know of it. */
export interface StepCandidate extends Candidate, Inspection {
  purpose: CallRecord['purpose'] | 'person';
  /** The judge, or the verifier, has been asked about it, whether or not it replied. */
  isJudged?: boolean;
  isChecked?: boolean;
  /** The premium model confirmed this draft. */
  isConfirmed?: boolean;
  /** The fall-back that wrote it in the premium model's place. */
  fallback?: string;
}

export type Answered = StepCandidate & { answer: Answer };

export interface Examination {
  model: string;
  /** Undefined when the call failed. */
  answer: Answer | undefined;
  request: ModelRequest;
  /** The step's candidates so far. The new one's index is their count. */
  earlier: readonly Candidate[];
  diversity: Diversity;
}

export const NO_READING: Reading = { kind: 'empty', value: '', key: '' };
const FAILED_CALL: Inspection = { answer: undefined, reading: NO_READING, fault: 'failed' };
const OPENING_CHARACTERS = 200;
const NON_ANSWER = new RegExp(
  String.raw`^(?:(?:i(?:['’]m| am) (?:sorry|afraid)|i apologi[sz]e|sorry|unfortunately|but|as an ai[a-z ]*)[,.!]? )*` +
    String.raw`(?:i(?: (?:do not|don['’]t) (?:know|have)| cannot| can['’]t| won['’]t|(?:['’]m| am) (?:unable|not able|not sure))|not sure|no idea)\b`,
  'i',
);

/** Reads an answer, and finds whether it may vote and which earlier candidate it agrees with. */
export function examine({ model, answer, request, earlier, diversity }: Examination): Candidate {
  const inspection = answer ? inspectionOf(answer, diversity.read(answer, request), request) : FAILED_CALL;
  return candidateOf(model, 'answer', inspection, earlier, diversity);
}

/** Reads an answer with a diversity measure that may be asynchronous. One that fails makes the answer unreadable. */
export async function inspect(
  answer: Answer | undefined,
  request: ModelRequest,
  diversity: Diversity,
  onError?: (error: unknown) => void,
): Promise<Inspection> {
  if (!answer) return FAILED_CALL;
  try {
    const reading = diversity.readAsync ? await diversity.readAsync(answer, request) : diversity.read(answer, request);
    return inspectionOf(answer, reading, request);
  } catch (error) {
    onError?.(error);
    return { answer, reading: NO_READING, fault: 'unreadable' };
  }
}

function inspectionOf(answer: Answer, reading: Reading, request: ModelRequest): Inspection {
  const isNonAnswer = NON_ANSWER.test(reading.value.slice(0, OPENING_CHARACTERS));
  return { answer, reading, fault: faultOf(answer, reading, request), isNonAnswer };
}

function faultOf(answer: Answer, reading: Reading, request: ModelRequest): CandidateFault | undefined {
  if (answer.finishReason === 'refusal') return 'refused';
  if (answer.finishReason === 'length' || answer.finishReason === 'other') return 'cut-off';
  if (reading.kind === 'empty') return 'empty';
  return fitsRequest(answer, request) ? undefined : 'breaks-schema';
}

export function candidateOf(
  model: string,
  purpose: StepCandidate['purpose'],
  { answer, reading, fault, isNonAnswer }: Inspection,
  earlier: readonly Candidate[],
  diversity: Diversity,
): StepCandidate {
  const group = fault ? -1 : isNonAnswer ? earlier.length : groupOf(reading, earlier, diversity);
  return { model, answer, reading, fault, group, purpose, isNonAnswer };
}

export function isAnswered(candidate: StepCandidate | undefined): candidate is Answered {
  return candidate?.answer !== undefined;
}

/** Whether the premium model wrote or confirmed the answer. */
export function isFromPremium({ premium }: Rules, { model, isConfirmed }: StepCandidate): boolean {
  return model === premium.name || isConfirmed === true;
}

export function isApproved({ verdict }: Candidate): boolean {
  return verdict !== undefined && verdict.error < ERROR_THRESHOLD;
}

export function isRejected(candidate: Candidate): boolean {
  return candidate.verdict !== undefined && !isApproved(candidate);
}

export function votersOf<Voter extends Candidate>(candidates: readonly Voter[]): Voter[] {
  return candidates.filter(({ group }) => group >= 0);
}

/** How many candidates gave this one's answer, itself included. */
export function votesFor({ group }: Candidate, candidates: readonly Candidate[]): number {
  return group === -1 ? 0 : candidates.filter((other) => other.group === group).length;
}

/** The first candidate of the largest group, or undefined when none can vote. */
export function leaderOf<Voter extends Candidate>(candidates: readonly Voter[]): Voter | undefined {
  return votersOf(candidates).toSorted((a, b) => votesFor(b, candidates) - votesFor(a, candidates))[0];
}
