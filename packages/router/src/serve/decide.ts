import { escalate } from '@daa/engine';
import { createNetwork } from '@daa/policy-ppo';
import type { Action, Decision, Policy, StepState, Trace } from '@daa/spec';
import { remember } from '../features/remember.ts';
import type { PolicyEstimate, Router } from '../file/policy-file.ts';
import { chooseAction, gainsOf, type Plan } from '../plan/predict.ts';
import { acceptAction, ESCALATE, type Situation } from '../plan/situation.ts';
import { isPricedOut, repriced, repricingOf, type Repricing } from './prices.ts';
import { stepReader } from './read-step.ts';

/** Makes the decision function of each of a router's plans. */
export function deciders(router: Router): (plan: Plan, calls?: PolicyEstimate['calls']) => Policy['decide'] {
  const { team, members } = router;
  const read = stepReader(router);
  const network = router.network && createNetwork(router.network);
  const asks = members.map((model): Action => ({ strategy: 'single', model: team[model]! }));
  const repricings = new WeakMap<Trace, Repricing | null>();

  function choose(plan: Plan, situation: Situation, isOpen: (member: number) => boolean, mayAccept = true): number {
    const gains = gainsOf(plan, situation);
    for (let member = 1; member < members.length; member++)
      if (gains[member]! > -Infinity && !isOpen(member)) gains[member] = -Infinity;
    if (!mayAccept) gains[acceptAction(situation)] = -Infinity;
    return chooseAction(plan, situation, gains, network);
  }

  /** New prices change whom the plan asks. They never make it accept an answer that it was tested not to. */
  function actionAt(plan: Plan, situation: Situation, state: StepState, prices: Repricing | null): number {
    const isAllowed = (member: number): boolean => state.allows(asks[member]!);
    const tested = choose(plan, situation, isAllowed);
    if (!prices || tested === acceptAction(situation)) return tested;
    return choose(
      plan,
      repriced(situation, prices),
      (member) => isAllowed(member) && !isPricedOut(prices, members[member]!),
      false,
    );
  }

  return (plan, calls = []) => {
    const expectedCalls = Object.fromEntries(calls.map(({ model, perQuestion }) => [model, perQuestion]));
    const usualCost = ({ costs }: Repricing): number =>
      calls.reduce((sum, { model, perQuestion }) => sum + perQuestion * costs[team.indexOf(model)]!, 0);

    return (state) => {
      const { situation, isForeseen, toCheck, ifRejected } = read(state);
      const { leader } = situation.tally;
      const askPremium = (reason: string): Decision => ({
        ...escalate(state, reason),
        ...(leader >= 0 && { likeliest: leader }),
      });
      if (!isForeseen) return askPremium('unforeseen');
      const accept: Action = { strategy: 'accept', candidate: leader };
      // Further cheap answers cannot make acceptable what the engine has turned down.
      if (leader >= 0 && !state.allows(accept)) return askPremium('needs-premium');

      const isFirst = situation.asked === 0;
      const prices = remember(repricings, state.trace, () => repricingOf(router, state.offers) ?? null);
      if (isFirst && prices && usualCost(prices) > 1) return askPremium('premium-is-cheaper');
      const risk = situation.escalation.rescued;
      if (ifRejected && actionAt(plan, ifRejected, state, prices) === acceptAction(situation))
        return { action: accept, reason: 'not-worth-checking', risk };
      if (toCheck !== undefined)
        return { action: { strategy: 'verify', candidate: toCheck }, reason: 'check', final: false };
      const action = actionAt(plan, situation, state, prices);
      if (action === ESCALATE) return askPremium(isFirst ? 'hard-task' : 'doubt');
      if (action === acceptAction(situation)) return { action: accept, reason: 'confident', risk };
      return isFirst
        ? { action: asks[action]!, reason: 'first-opinion', expectedCalls }
        : { action: asks[action]!, reason: 'another-opinion' };
    };
  };
}
