import { errorMessage, type Decision } from '@daa/spec';
import { cacheObjection } from './caching.ts';
import type { Answered } from './examine.ts';
import { GUARDS, hybrid } from './guards.ts';
import { allows, obstacleTo } from './mask.ts';
import type { Move } from './move.ts';
import { Observation } from './observe.ts';
import { serve, toPremium } from './settle.ts';
import type { StepFacts } from './step-facts.ts';

/**
 * A step's next move: the first guard's that has one, or else the policy's. It calls no model and changes nothing.
 * Serving, fitting, certifying and evaluating all decide here, so what is measured is what serves.
 */
export function decide(facts: StepFacts): Move {
  for (const guard of GUARDS) {
    const move = guard(facts);
    if (move) return move;
  }
  let decision: Decision;
  let isAllowed: boolean;
  try {
    decision = facts.policy.decide(new Observation(facts));
    isAllowed = allows(facts, decision.action);
  } catch (error) {
    const warning = `The policy ${facts.policy.name} failed, so the premium model answers: ${errorMessage(error)}`;
    return { ...toPremium(facts, 'policy-failed'), warning };
  }
  return moveFor(facts, decision, isAllowed);
}

function moveFor(facts: StepFacts, decision: Decision, isAllowed: boolean): Move {
  const { action, reason, final, likeliest = -1 } = decision;
  if (action.strategy === 'single' && action.model === facts.rules.premium.name) {
    const isAskable = !obstacleTo(facts, facts.rules.premium);
    if (!isAskable) return toPremium(facts, reason, facts.candidates[likeliest]);
    // Should the call fail, the policy may still stand by an answer on which the economy models agree.
    if (final ?? facts.conditions.stream !== 'none')
      return { kind: 'premium', purpose: 'answer', prompt: facts.prompt, reason };
  }
  const objection = isAllowed ? cacheObjection(facts, decision) : 'action-masked';
  if (objection) return toPremium(facts, objection);

  if (action.strategy === 'hybrid') return hybrid(facts, reason);
  if (action.strategy === 'single' || action.strategy === 'team') return { kind: 'strategy', action, reason };
  const candidate = facts.candidates[action.candidate] as Answered;
  if (action.strategy === 'accept') return serve(facts, candidate, reason);
  return { kind: 'strategy', action, reason, then: final === false ? undefined : { to: 'serve', candidate, reason } };
}
