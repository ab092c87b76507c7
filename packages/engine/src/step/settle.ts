import { DaaError } from '@daa/spec';
import { repeatsFailure } from '../agents/error-signals.ts';
import { Prompt } from '../cost/prompt.ts';
import { leaderOf } from '../examine.ts';
import { askPerson, callsIrreversibleTool, isSetback, PERSON } from './escalate.ts';
import { isApproved, isRejected } from './observe.ts';
import { reviewRequest } from './prompts.ts';
import { isAnswered, type Answered, type Step } from './step.ts';
import { verifierFor } from './verify.ts';

/** Whether the premium model wrote or confirmed the answer, or a verifier or a person stands behind it. */
export function isVouchedFor(step: Step, candidate: Answered): boolean {
  return candidate.model === step.setup.premium.name || step.confirmed.has(candidate) || isApproved(candidate);
}

/** Ends the step with this candidate, unless one of the guards that hold for every policy objects. */
export async function accept(step: Step, candidate: Answered, reason: string): Promise<Answered> {
  const isPremiums = candidate.model === step.setup.premium.name || step.confirmed.has(candidate);
  const isRepeat = step.signals && repeatsFailure(candidate.answer, step.signals, step.setup.diversity);
  if (isRepeat && !isPremiums) return settleByPremium(step, 'repeated-failure');

  const needsWarrant = !isVouchedFor(step, candidate) && callsIrreversibleTool(step, candidate);
  const isCheckable = !candidate.verdict && !step.committed && !isGivenUp(candidate) && verifierFor(step, candidate);
  if (isCheckable && (needsWarrant || !step.policy.verifies)) {
    step.note('verify', needsWarrant ? 'irreversible-tool' : 'verifier', [candidate.model]);
    const action = { strategy: 'verify', candidate: step.candidates.indexOf(candidate) } as const;
    const checked = await survive(step, () => step.setup.executor.execute(action, step));
    if (checked?.verdict) return accept(step, checked, reason);
    return isPremiums ? conclude(step, candidate, 'verify-failed') : settleByPremium(step, 'verify-failed');
  }
  return needsWarrant ? settleByPremium(step, 'irreversible-tool') : conclude(step, candidate, reason);
}

/** A refusal or a cut-off answer goes back to the caller as it is, since a retry would meet the same end. */
function isGivenUp({ fault }: Answered): boolean {
  return fault === 'refused' || fault === 'cut-off';
}

function conclude(step: Step, candidate: Answered, reason: string): Answered {
  const outcome = candidate.verdict && (isApproved(candidate) ? 'verified' : 'best-attempt');
  step.note('accept', candidate.model === PERSON ? 'escalated' : (outcome ?? reason), [candidate.model]);
  return candidate;
}

/** Undefined after a failure that leaves the step a way on. */
async function survive<Result>(step: Step, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    step.lifetime.check();
    if (step.committed || !isSetback(error)) throw error;
    return undefined;
  }
}

function mayStream({ setup, policy }: Step): boolean {
  return !setup.verifier || policy.verifies === true;
}

/** Asks the premium model for an answer that ends the step. Undefined when it gives none. */
export async function askPremium(step: Step, reason: string): Promise<Answered | undefined> {
  const { premium } = step.setup;
  if (step.obstacle(premium)) return undefined;
  step.note('single', reason, [premium.name]);
  const results = await survive(step, () => step.call([premium], 'answer', { stream: mayStream(step) }));
  if (!results) return undefined;
  const candidate = step.add(results[0]!);
  if (isAnswered(candidate)) return accept(step, candidate, 'premium');
  if (step.committed) throw step.errorOf(premium);
  return undefined;
}

/** Has the premium model check the run so far as it answers. Undefined when it cannot, so the review stays due. */
export async function review(step: Step): Promise<Answered | undefined> {
  const { premium } = step.setup;
  const prompt = new Prompt(reviewRequest(step.request));
  if (step.obstacle(premium, prompt)) return undefined;
  step.note('single', 'review', [premium.name]);
  const result = await survive(step, () => step.consult(premium, 'review', prompt, mayStream(step)));
  return result && accept(step, step.add(result) as Answered, 'review');
}

/** The last resort of every doubt: the premium model, then a person, then an error. */
export async function settleByPremium(step: Step, reason: string): Promise<Answered> {
  const { premium } = step.setup;
  const earlier = step.candidates.findLast((candidate) => candidate.model === premium.name && candidate.answer);
  if (isAnswered(earlier)) return accept(step, earlier, reason);
  return (await askPremium(step, reason)) ?? (await settleWithoutPremium(step));
}

async function settleWithoutPremium(step: Step): Promise<Answered> {
  const { premium, economy, onEscalate } = step.setup;
  // No wait and no money would make the premium model able, so the best of the others has to do.
  const isBeyondPremium = step.isBeyond(premium);
  const standIn = isBeyondPremium && !leaderOf(step.candidates) && economy.find((model) => !step.obstacle(model));
  if (standIn) {
    step.note('single', 'premium-unable', [standIn.name]);
    await survive(step, () => step.setup.executor.execute({ strategy: 'single', model: standIn.name }, step));
  }

  const reason = isBeyondPremium ? 'premium-unable' : 'premium-unavailable';
  const fromPerson = await askPerson(step, reason);
  if (fromPerson) return conclude(step, fromPerson, reason);

  const best = leaderOf(step.candidates);
  if (!isAnswered(best) || !(isBeyondPremium || onEscalate)) throw step.errorOf(premium);
  const isUnchecked = !best.verdict && verifierFor(step, best);
  if (callsIrreversibleTool(step, best) || isRejected(best) || isUnchecked) {
    const cause = step.errorOf(premium);
    throw new DaaError('no-answer', `No answer could be confirmed. ${cause.message}`, { cause });
  }
  return conclude(step, best, isBeyondPremium ? reason : 'best-attempt');
}
