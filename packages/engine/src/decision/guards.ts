import { Prompt } from '../cost/prompt.ts';
import { isAnswered, type Answered } from './examine.ts';
import { obstacleTo, unaskedEconomy } from './mask.ts';
import type { Move } from './move.ts';
import { agreementRequest, reviewRequest } from './prompts.ts';
import { serve, toPremium } from './settle.ts';
import type { StepFacts } from './step-facts.ts';

/** Takes the next move out of the policy's hands, or returns nothing. */
type Guard = (facts: StepFacts) => Move | undefined;

const personHasAnswered: Guard = ({ candidates }) => {
  const candidate = candidates.at(-1);
  return isAnswered(candidate) && candidate.purpose === 'person'
    ? { kind: 'accept', candidate, reason: 'escalated' }
    : undefined;
};

/** A cheaper model's answer is no substitute for one that the premium model refused or could not finish. */
const premiumHasAnswered: Guard = (facts) => {
  const latest = facts.candidates.at(-1);
  if (!isAnswered(latest) || latest.model !== facts.rules.premium.name) return undefined;
  const isFinal = latest.purpose === 'hybrid' || facts.moves.some(({ kind }) => kind === 'premium');
  if (!isFinal && !latest.fault) return undefined;
  return serve(facts, latest, latest.purpose === 'answer' ? 'premium' : latest.purpose);
};

/** Has the judge compare a new economy answer with the first one that the rules can neither match nor tell apart. */
const proseNeedsJudge: Guard = (facts) => {
  const { judge, premium } = facts.rules;
  const { pins } = facts.policy;
  // A policy that was measured without a judge has no evidence on what a judge's agreement is worth.
  if (!judge || (pins?.diversity !== undefined && pins.judge === undefined)) return undefined;
  const drafts = facts.drafts.filter(({ isNonAnswer }) => !isNonAnswer);
  for (const [index, candidate] of drafts.entries()) {
    if (candidate.isJudged || candidate.model === premium.name) continue;
    const isUnclear = (other: Answered): boolean =>
      facts.diversity.compare(other.reading, candidate.reading) === 'unknown';
    const rival = drafts.slice(0, index).find(isUnclear);
    if (!rival) continue;
    const prompt = new Prompt(agreementRequest(facts.prompt.trace.task, rival.answer, candidate.answer));
    if (!obstacleTo(facts, judge, prompt)) return { kind: 'judge', candidate, rival, prompt };
  }
  return undefined;
};

const courseIsSet: Guard = (facts) => {
  const { course } = facts;
  if (course?.to === 'serve') return serve(facts, course.candidate, course.reason);
  if (course?.to === 'premium') return toPremium(facts, course.reason, course.likeliest);
  return course && hybrid(facts, course.reason);
};

const premiumIsAlone: Guard = (facts) =>
  facts.rules.economy.length === 0 ? toPremium(facts, 'premium-only') : undefined;

/** The premium model checks the run so far as it answers. Where it cannot, the review stays due. */
const reviewIsDue: Guard = (facts) => {
  const { premium, doubtThreshold } = facts.rules;
  if (facts.moves.length > 0 || facts.run.doubt < doubtThreshold) return undefined;
  const prompt = new Prompt(reviewRequest(facts.prompt.request));
  return obstacleTo(facts, premium, prompt)
    ? undefined
    : { kind: 'premium', purpose: 'review', prompt, reason: 'review' };
};

const runIsStuck: Guard = (facts) => (facts.signals.stuck ? toPremium(facts, 'repeated-failure') : undefined);

const encoderFailed: Guard = (facts) => (facts.encoding === null ? toPremium(facts, 'encoder-failed') : undefined);

const readingFailed: Guard = (facts) =>
  facts.candidates.some(({ fault }) => fault === 'unreadable') ? toPremium(facts, 'reading-failed') : undefined;

/** The most strategies that a step may try. */
const MAX_DEPTH = 12;

const depthIsReached: Guard = (facts) =>
  facts.decisions.length >= MAX_DEPTH ? toPremium(facts, 'depth-limit') : undefined;

/** In order. The first that returns a move wins. */
export const GUARDS: readonly Guard[] = [
  personHasAnswered,
  premiumHasAnswered,
  proseNeedsJudge,
  courseIsSet,
  premiumIsAlone,
  reviewIsDue,
  runIsStuck,
  encoderFailed,
  readingFailed,
  depthIsReached,
];

/** The economy models draft, unless they have, and then the premium model confirms a draft or writes its own answer. */
export function hybrid(facts: StepFacts, reason: string): Move {
  if (facts.drafts.length > 0)
    return {
      kind: 'strategy',
      action: { strategy: 'hybrid' },
      reason,
      then: { to: 'premium', reason: 'hybrid-failed' },
    };
  const models = facts.course ? [] : unaskedEconomy(facts).map(({ name }) => name);
  if (models.length === 0) return toPremium(facts, 'hybrid-failed');
  return { kind: 'strategy', action: { strategy: 'team', models }, reason, then: { to: 'hybrid', reason } };
}
