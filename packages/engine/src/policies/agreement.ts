import type { Candidate, Decision, Policy, StepState } from '@daa/spec';
import { sumCosts } from '../cost/estimate.ts';
import { votersOf } from '../decision/examine.ts';
import { economyOf, escalate } from './moves.ts';

const VOTES_NEEDED = 2;
export const AGREEMENT = 'agreement';

interface Team {
  /** Asks every model at once, and not only the two that are needed. */
  parallel?: boolean;
  /** The models to ask first. The others follow from the cheapest, in place of any that cannot vote. */
  preferred?: readonly string[];
  /** Lets a lone economy model agree with itself. It repeats its own mistakes, so this needs audits. */
  resamples?: boolean;
}

/**
 * The untrained default. It accepts an economy answer only when two agree and none dissents. As an arbitrator's policy
 * it is where the autopilot starts.
 */
export function agreementPolicy({ parallel = false }: { parallel?: boolean } = {}): Policy {
  return { name: AGREEMENT, decide: byAgreement({ parallel }) };
}

export function byAgreement(team: Team): Policy['decide'] {
  return (state) => {
    const drafts = state.candidates.filter(({ model }) => model !== state.premium);
    const voters = votersOf(drafts);
    if (voters.length >= VOTES_NEEDED) return tally(state, voters);

    const waiting = stillToAsk(state, drafts, team);
    if (voters.length + waiting.length < VOTES_NEEDED) return escalate(state, 'too-few-votes');
    const models = team.parallel ? waiting : waiting.slice(0, VOTES_NEEDED - voters.length);
    if (state.candidates.length === 0 && costsMore(state, models)) return escalate(state, 'probing-costs-more');
    const together = { strategy: 'team', models } as const;
    const isTogether = models.length > 1 && state.allows(together);
    return { action: isTogether ? together : { strategy: 'single', model: models[0]! }, reason: 'probe' };
  };
}

function tally(state: StepState, voters: readonly Candidate[]): Decision {
  const { group } = voters[0]!;
  if (voters.every((voter) => voter.group === group))
    return { action: { strategy: 'accept', candidate: group }, reason: 'agreement' };
  return escalate(state, voters.some(({ reading }) => reading.kind === 'prose') ? 'unconfirmed-prose' : 'disagreement');
}

function stillToAsk(state: StepState, drafts: readonly Candidate[], { preferred = [], resamples }: Team): string[] {
  const offered = [...new Set([...preferred.filter((name) => state.offers.has(name)), ...economyOf(state)])];
  if (resamples) return [...offered, ...offered].slice(drafts.length);
  return offered.filter((name) => drafts.every(({ model }) => model !== name));
}

function costsMore({ offers, premium }: StepState, models: readonly string[]): boolean {
  const teamUsd = sumCosts(models.map((name) => offers.get(name)?.expectedCostUsd)) ?? 0;
  return teamUsd > (offers.get(premium)?.expectedCostUsd ?? Infinity);
}
