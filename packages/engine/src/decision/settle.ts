import { critiqueOf, MAX_RETRIES } from '@daa/retry';
import { DaaError } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { repeatsFailure } from './error-signals.ts';
import {
  isAnswered,
  isApproved,
  isFromPremium,
  isRejected,
  leaderOf,
  type Answered,
  type StepCandidate,
} from './examine.ts';
import { errorOf, isBeyond, obstacleTo, unaskedEconomy } from './mask.ts';
import type { Course, Move } from './move.ts';
import { retryRequest } from './prompts.ts';
import type { StepFacts } from './step-facts.ts';

/** Ends the step with this candidate, unless one of the guards that hold for every policy objects. */
export function serve(facts: StepFacts, candidate: Answered, reason: string): Move {
  if (isRejected(candidate)) return retry(facts, candidate);
  const isPremiums = isFromPremium(facts.rules, candidate);
  if (!isPremiums && repeatsFailure(candidate.answer, facts.signals, facts.diversity))
    return toPremium(facts, 'repeated-failure');
  if (isApproved(candidate)) return { kind: 'accept', candidate, reason: 'verified' };
  // It was checked and has no verdict, so the verifier is down.
  if (candidate.isChecked)
    return isPremiums ? { kind: 'accept', candidate, reason: 'verify-failed' } : toPremium(facts, 'verify-failed');

  const needsWarrant = !isPremiums && isIrreversible(facts, candidate);
  if (isCheckable(facts, candidate) && (needsWarrant || candidate.purpose === 'retry' || !facts.policy.verifies)) {
    const action = { strategy: 'verify', candidate: facts.candidates.indexOf(candidate) } as const;
    const then = { to: 'serve', candidate, reason } as const;
    return { kind: 'strategy', action, reason: needsWarrant ? 'irreversible-tool' : 'verifier', then };
  }
  return needsWarrant ? toPremium(facts, 'irreversible-tool') : { kind: 'accept', candidate, reason };
}

function isIrreversible({ rules }: StepFacts, { answer }: Answered): boolean {
  return answer.toolCalls.some((call) => rules.isIrreversible(call.name));
}

function isCheckable({ rules: { verifier }, conditions }: StepFacts, { answer, fault, purpose }: Answered): boolean {
  // A refusal or a cut-off answer goes back to the caller as it is, since a retry would meet the same end.
  if (fault === 'refused' || fault === 'cut-off' || conditions.stream === 'begun') return false;
  return verifier ? verifier.applies?.(answer) !== false : purpose === 'retry';
}

/** The last resort of every doubt: the premium model, then a person, then an error. */
export function toPremium(facts: StepFacts, reason: string, likeliest?: StepCandidate): Move {
  const { premium } = facts.rules;
  const earlier = facts.candidates.findLast(
    (candidate) =>
      candidate.answer && (candidate.model === premium.name || (candidate.isConfirmed && !isRejected(candidate))),
  );
  if (isAnswered(earlier)) return serve(facts, earlier, earlier.isConfirmed ? 'hybrid' : reason);
  const then = { to: 'premium', reason, likeliest } as const;
  if (obstacleTo(facts, premium)) return withoutPremium(facts, then);
  return { kind: 'premium', purpose: 'answer', prompt: facts.prompt, reason, then };
}

/** Has the premium model correct an answer that failed its check, until the retries are used up. */
function retry(facts: StepFacts, rejected: Answered): Move {
  const { premium, verifier, bestEffort } = facts.rules;
  const retries = facts.moves.filter((move) => move.kind === 'premium' && move.purpose === 'retry').length;
  const prompt = new Prompt(retryRequest(facts.prompt.request, rejected.answer, critiqueOf(rejected.verdict!)));
  const then = { to: 'premium', reason: 'verify-failed' } as const;
  if (retries < MAX_RETRIES && !obstacleTo(facts, premium, prompt))
    return { kind: 'premium', purpose: 'retry', prompt, reason: 'retry', then };
  if (rejected.model !== premium.name) return toPremium(facts, then.reason);
  if (canAskPerson(facts)) return { kind: 'person', reason: 'verification-failed', then };

  // A tie goes to the later attempt, which has had the most feedback.
  const attempts = facts.candidates.filter(isRejected) as Answered[];
  const best = attempts.reduce((best, attempt) => (attempt.verdict!.error <= best.verdict!.error ? attempt : best));
  if (bestEffort && !isIrreversible(facts, best))
    return { kind: 'accept', candidate: best, reason: 'best-attempt', bestEffort };
  return {
    kind: 'fail',
    error: new DaaError('no-answer', `No answer passed the ${verifier?.name ?? 'judge'} verifier`),
  };
}

function canAskPerson({ rules, moves }: StepFacts): boolean {
  return rules.hasPerson && moves.every(({ kind }) => kind !== 'person');
}

function withoutPremium(facts: StepFacts, then: Course & { to: 'premium' }): Move {
  const { premium, bestEffort } = facts.rules;
  // No wait and no money would make the premium model able, so the best of the others has to do.
  const isUnable = isBeyond(facts, premium);
  const reason = isUnable ? 'premium-unable' : 'premium-unavailable';
  const best = then.likeliest ?? leaderOf(facts.candidates);
  const [standIn] = (isUnable || bestEffort) && !best ? unaskedEconomy(facts) : [];
  if (standIn && facts.moves.length <= facts.candidates.length + facts.rules.economy.length)
    return { kind: 'strategy', action: { strategy: 'single', model: standIn.name }, reason, then };
  if (canAskPerson(facts)) return { kind: 'person', reason, then };

  const cause = errorOf(facts, premium);
  if (!isAnswered(best) || !(isUnable || bestEffort)) return { kind: 'fail', error: cause };
  if (!best.isChecked && isCheckable(facts, best)) {
    const action = { strategy: 'verify', candidate: facts.candidates.indexOf(best) } as const;
    return { kind: 'strategy', action, reason: 'verifier', then };
  }
  if (isApproved(best)) return { kind: 'accept', candidate: best, reason: 'verified' };
  if (isIrreversible(facts, best) || (best.isChecked && !bestEffort))
    return {
      kind: 'fail',
      error: new DaaError('no-answer', `No answer could be confirmed. ${cause.message}`, { cause }),
    };
  if (isUnable && !best.isChecked) return { kind: 'accept', candidate: best, reason };
  return { kind: 'accept', candidate: best, reason: then.likeliest ? 'best-available' : 'best-attempt', bestEffort };
}
