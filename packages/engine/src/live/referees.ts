import { checkVerdict } from '@daa/retry';
import { DaaError, errorMessage, usageOf, type Answer, type ErrorCode, type Verdict } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import type { Answered } from '../decision/examine.ts';
import { judgeVerifier } from '../verifiers.ts';
import type { LiveStep } from './live-step.ts';

const FATAL_CODES: readonly ErrorCode[] = ['aborted', 'deadline', 'budget-unavailable', 'bad-input', 'no-answer'];

/** The work's result, or undefined after a failure that another model may yet make good. */
export async function survive<Result>(step: LiveStep, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    step.lifetime.check();
    if (step.stream === 'begun' || !(error instanceof DaaError) || FATAL_CODES.includes(error.code)) throw error;
    return undefined;
  }
}

/** Only the judge's clear yes is agreement. */
export async function judgeAgrees(step: LiveStep, prompt: Prompt): Promise<boolean> {
  const { text, finishReason } = (await step.consult(step.setup.judge!, 'judge', prompt)).answer;
  return finishReason === 'stop' && /^["'*`]{0,3}same\.?["'*`]{0,3}\.?$/i.test(text.trim());
}

/** Checks an answer. Where no verifier applies to it, the premium model judges. */
export async function check(step: LiveStep, { answer, fault }: Answered): Promise<Verdict> {
  if (fault && fault !== 'unreadable') return { error: 1, critique: `the response is unusable (${fault})` };
  const { verifier: own, premium } = step.setup;
  const verifier = own && own.applies?.(answer) !== false ? own : judgeVerifier(premium);
  try {
    const verdict = await step.lifetime.guard((signal) =>
      verifier.verify({
        request: step.facts.prompt.request,
        answer,
        signal,
        ask: async (model, request) => (await step.consult(model, 'verify', new Prompt(request))).answer,
      }),
    );
    return checkVerdict(verdict);
  } catch (error) {
    step.lifetime.check();
    if (error instanceof DaaError) throw error;
    // Checks written as assertions throw.
    return { error: 1, critique: errorMessage(error) };
  }
}

/** Puts the step to a person. Undefined when they give no answer. */
export async function askPerson(step: LiveStep, reason: string): Promise<Answer | undefined> {
  const { candidates, prompt } = step.facts;
  const attempts = candidates.flatMap((candidate) => candidate.answer ?? []);
  const text = await step.lifetime.wait(() => step.setup.onEscalate!({ reason, request: prompt.request, attempts }));
  return typeof text === 'string'
    ? { text, toolCalls: [], finishReason: 'stop', usage: usageOf(), costUsd: 0 }
    : undefined;
}
