import { verifyAndRetry } from '@daa/retry';
import { DaaError, errorMessage, type Verdict, type Verifier } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { judgeVerifier } from '../verifiers.ts';
import { askPerson, callsIrreversibleTool, isSetback } from './escalate.ts';
import { retryRequest } from './prompts.ts';
import type { Answered, Step } from './step.ts';

/** The configured verifier, where it can check this candidate. */
export function verifierFor({ setup: { verifier } }: Step, { answer }: Answered): Verifier | undefined {
  return verifier && (verifier.applies?.(answer) ?? true) ? verifier : undefined;
}

/** Verifies a candidate, and has the premium model retry until one passes. It also stands in for a missing verifier. */
export async function verify(step: Step, first: Answered): Promise<Answered> {
  const { premium } = step.setup;
  const verifier = verifierFor(step, first) ?? judgeVerifier(premium);
  const { status, output } = await verifyAndRetry<Answered>({
    output: first,
    verify: async (candidate) => (candidate.verdict = await check(step, verifier, candidate)),
    async revise({ output, critique }) {
      step.note('single', 'retry', [premium.name]);
      const prompt = new Prompt(retryRequest(step.request, output.answer, critique));
      return step.add(await step.consult(premium, 'retry', prompt)) as Answered;
    },
  }).catch((error: unknown) => {
    // Where the premium model's own answer was rejected and it cannot retry, there is nothing better to fall back on.
    const rejected = step.candidates.findLast(({ model, verdict }) => model === premium.name && verdict);
    if (!rejected || !isSetback(error)) throw error;
    return { status: 'best-attempt', output: rejected as Answered };
  });
  if (status === 'approved') return output;

  const fromPerson = await askPerson(step, 'verification-failed');
  if (fromPerson) return fromPerson;
  if (callsIrreversibleTool(step, output))
    throw new DaaError(
      'no-answer',
      `No answer passed the ${verifier.name} verifier, and the best one cannot be undone`,
    );
  return output;
}

async function check(step: Step, verifier: Verifier, candidate: Answered): Promise<Verdict> {
  const { answer, fault } = candidate;
  if (fault) return { error: 1, critique: `the response is unusable (${fault})` };
  // A retry may turn to a kind of answer that this verifier cannot check. It is the premium model's, so it stands.
  if (verifier.applies?.(answer) === false) return { error: 0 };
  try {
    return await step.lifetime.guard((signal) =>
      verifier.verify({
        request: step.request,
        answer,
        signal,
        ask: async (model, request) => (await step.consult(model, 'verify', new Prompt(request))).answer,
      }),
    );
  } catch (error) {
    step.lifetime.check();
    if (error instanceof DaaError) throw error;
    // Checks written as assertions throw.
    return { error: 1, critique: errorMessage(error) };
  }
}
