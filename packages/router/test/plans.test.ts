import { createNetwork } from '@daa/policy-ppo';
import { createRandom } from '@daa/spec';
import { mean } from '@daa/stats';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pollVoters, scoreCascades } from '../src/cascade/fit.ts';
import { follow } from '../src/fit/cases.ts';
import { possibleSets } from '../src/fit/team.ts';
import { pickPlan, simpleRivals } from '../src/plan/fit.ts';
import { recordingEnv } from '../src/ppo/env.ts';
import { refine } from '../src/ppo/fit.ts';

const COSTS = [1, 0.02, 0.03, 0.3];
const members = [...COSTS.keys()];
const team = { members: members.map((model) => ({ model, sample: 0 })) };
const forecast = { ease: 0, agreeing: 0.5, models: COSTS.map((cost) => ({ correct: 0.8, cost, logLength: 1 })) };

/** A question whose members give the answers `groups`, of which 0 is right. The predictors know nothing of that. */
function caseOf(groups, index = 0) {
  const attempts = groups.map((group, member) => ({ group, correct: group === 0, costUsd: COSTS[member] }));
  const stages = [];
  for (const asked of possibleSets(team).flat()) {
    const voters = members.filter((member) => asked & (1 << member));
    const votesFor = (member) => voters.filter((other) => groups[other] === groups[member]).length;
    const leader = voters.toSorted((first, second) => votesFor(second) - votesFor(first) || second - first)[0] ?? -1;
    const confidence = leader < 0 ? 0 : 0.8;
    const tally = { leader, confidence, majority: votesFor(leader), rivalConfidence: 0, dissent: 0, excessLength: 0 };
    stages[asked] = { members, asked, forecast, tally, escalation: { rescued: 1 - confidence, spoiled: 0, cost: 1 } };
  }
  return { group: index, fold: index % 5, attempts, costs: COSTS, judgeCost: 0, stages };
}

function casesOf(errorRates, count = 400) {
  const random = createRandom(1);
  return Array.from({ length: count }, (_, index) =>
    caseOf(
      errorRates.map((rate, member) => (random.next() < rate ? member + 1 : 0)),
      index,
    ),
  );
}

const lookahead = (costWeight, probes) => ({ kind: 'lookahead', costWeight, probes });
const probe = (member, value) => ({ member, value: new Array(18).fill(value) });

it('a cascade is served with the calls and the cost that its search counted', () => {
  const answers = fc.tuple(fc.constant(0), fc.nat(2), fc.nat(2), fc.nat(2));
  const property = fc.property(answers, (groups) => {
    const entry = caseOf(groups);
    for (const cascade of scoreCascades([entry.attempts], [1, 2, 3], members)) {
      const calls = follow(entry, { ...cascade, kind: 'cascade', costWeight: 1 }).actions.filter(
        (action) => action < 4,
      );
      expect(calls.reduce((sum, member) => sum + COSTS[member], 0)).toBeCloseTo(cascade.costUsd, 9);
      if (pollVoters(cascade, entry.attempts).agreed) expect(calls).not.toContain(0);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

describe('a simple rule', () => {
  const premiumAlways = lookahead(0.3, {});
  const picked = (cases, fitted) => pickPlan(cases, fitted, simpleRivals(cases, team, 1)(0.3)).plan;

  it('takes the place of a plan that it beats, with a last resort other than the premium model', () => {
    expect(picked(casesOf([0, 0.3, 0.3, 0]), premiumAlways)).toMatchObject({ kind: 'cascade', fallback: 3 });
    expect(picked(casesOf([0, 0, 0.5, 0.5]), premiumAlways)).toMatchObject({ voters: [], fallback: 1 });
  });

  it('does not where it does no better', () => {
    expect(picked(casesOf([0, 0.9, 0.9, 0.9]), premiumAlways)).toBe(premiumAlways);
  });
});

describe('PPO', () => {
  // The predictors take the first answer for right 8 times in 10, so the plan escalates. It is always right.
  const cases = casesOf([0, 0, 1, 1]);
  const plan = lookahead(0.15, { 0: [probe(1, 0.05)] });

  it('is paid the recorded grade less the recorded cost', () => {
    const env = recordingEnv(cases, [plan]);
    const returnOf = (...actions) => (
      env.reset(createRandom(1)),
      actions.reduce((sum, action) => sum + env.step(action).reward, 0)
    );
    expect(returnOf(1, 4) - returnOf(0)).toBeCloseTo(0.15 * (1 - 0.02), 9);
    expect(returnOf(2, 4) - returnOf(1, 4)).toBeCloseTo(-1 - 0.15 * 0.01, 9);
  });

  it('learns what the predictors have wrong, and is then kept', async () => {
    const { plans, network } = await refine(cases, [plan], createRandom(1));
    const rewardOf = (...policy) => mean(cases.map((entry) => follow(entry, ...policy).reward));
    expect(plans[0].followsNetwork).toBe(true);
    expect(rewardOf(plans[0], { network: createNetwork(network) })).toBeGreaterThan(rewardOf(plan) + 0.1);
  });
});
