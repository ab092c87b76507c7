import type { Router } from '../file/policy-file.ts';
import type { Plan } from './predict.ts';

/** Which of the contenders a setting follows, in plain words. */
export function followedPlan({ team, members }: Router, plan: Plan): string {
  const better = 'which validated better than the fitted plan';
  if (plan.kind === 'lookahead')
    return plan.followsNetwork ? `It follows the PPO network, ${better}.` : 'It follows the fitted plan.';
  if (plan.kind === 'prompt-router') return `It picks one model from the prompt, ${better}.`;
  const nameOf = (member: number): string => team[members[member]!]!;
  if (plan.voters.length === 0) return `It asks ${nameOf(plan.fallback)} alone, ${better}.`;
  return `It follows a cascade of ${plan.voters.map(nameOf).join(', ')} and then ${nameOf(plan.fallback)}, ${better}.`;
}
