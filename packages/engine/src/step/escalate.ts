import { DaaError, usageOf, type Answer, type ErrorCode } from '@daa/spec';
import type { Answered, Step } from './step.ts';

/** Stands in `chosen` for an answer that came from `onEscalate`. */
export const PERSON = 'person';

const FATAL_CODES: readonly ErrorCode[] = ['aborted', 'deadline', 'budget-unavailable', 'bad-input', 'no-answer'];

/** A failure that another model may yet make good. */
export function isSetback(error: unknown): error is DaaError {
  return error instanceof DaaError && !FATAL_CODES.includes(error.code);
}

export function callsIrreversibleTool(step: Step, { answer }: Answered): boolean {
  return answer.toolCalls.some((call) => step.setup.irreversibleTools.has(call.name));
}

/** Puts the step to a person. Undefined when there is none, or they leave it to the best attempt. */
export async function askPerson(step: Step, reason: string): Promise<Answered | undefined> {
  const { onEscalate } = step.setup;
  if (!onEscalate) return undefined;
  const attempts = step.candidates.flatMap((candidate) => candidate.answer ?? []);
  const text = await step.lifetime.guard(() => onEscalate({ reason, request: step.request, attempts }));
  step.lifetime.check();
  if (typeof text !== 'string') return undefined;
  const answer: Answer = { text, toolCalls: [], finishReason: 'stop', usage: usageOf(), costUsd: 0 };
  const reading = step.setup.diversity.read(answer, step.request);
  return { model: PERSON, answer, reading, group: -1, verdict: { error: 0 } };
}
