import type { Answer, Candidate, CandidateFault, Diversity, ModelRequest, Reading } from '@daa/spec';
import { fitsRequest } from './schema.ts';

export interface Examination {
  model: string;
  /** Undefined when the call failed. */
  answer: Answer | undefined;
  request: ModelRequest;
  /** The step's candidates so far. The new one's index is their count. */
  earlier: readonly Candidate[];
  diversity: Diversity;
}

const NO_READING: Reading = { kind: 'empty', value: '', key: '' };
const OPENING_CHARACTERS = 200;
const NON_ANSWER = new RegExp(
  String.raw`^(?:(?:i(?:['’]m| am) (?:sorry|afraid)|i apologi[sz]e|sorry|unfortunately|but|as an ai[a-z ]*)[,.!]? )*` +
    String.raw`(?:i(?: (?:do not|don['’]t) (?:know|have)| cannot| can['’]t| won['’]t|(?:['’]m| am) (?:unable|not able|not sure))|not sure|no idea)\b`,
  'i',
);

/** Reads an answer, and finds whether it may vote and which earlier candidate it agrees with. */
export function examine({ model, answer, request, earlier, diversity }: Examination): Candidate {
  const reading = answer ? diversity.read(answer, request) : NO_READING;
  const fault = faultOf(answer, reading, request);
  if (fault) return { model, answer, reading, fault, group: -1 };
  if (isNonAnswer(reading)) return { model, answer, reading, group: earlier.length };
  // "5" matches both "5 kg" and "5 lb", so an answer joins a group only if it matches every member.
  const agreed = earlier.findIndex(
    ({ group }, index) =>
      group === index &&
      earlier.every((member) => member.group !== group || diversity.compare(member.reading, reading) === 'same'),
  );
  return { model, answer, reading, group: agreed === -1 ? earlier.length : agreed };
}

/** A refusal or "I don't know" in plain text. Two of them say nothing of what a better model could do. */
export function isNonAnswer({ value }: Reading): boolean {
  return NON_ANSWER.test(value.slice(0, OPENING_CHARACTERS));
}

function faultOf(answer: Answer | undefined, reading: Reading, request: ModelRequest): CandidateFault | undefined {
  if (!answer) return 'failed';
  if (answer.finishReason === 'refusal') return 'refused';
  if (answer.finishReason === 'length' || answer.finishReason === 'other') return 'cut-off';
  if (reading.kind === 'empty') return 'empty';
  return fitsRequest(answer, request) ? undefined : 'breaks-schema';
}

export function votersOf(candidates: readonly Candidate[]): Candidate[] {
  return candidates.filter((candidate) => !candidate.fault);
}

/** How many candidates gave this one's answer, itself included. */
export function votesFor({ group }: Candidate, candidates: readonly Candidate[]): number {
  return group === -1 ? 0 : candidates.filter((other) => other.group === group).length;
}

/** The first candidate of the largest group, or undefined when none can vote. */
export function leaderOf(candidates: readonly Candidate[]): Candidate | undefined {
  return votersOf(candidates).toSorted((a, b) => votesFor(b, candidates) - votesFor(a, candidates))[0];
}
