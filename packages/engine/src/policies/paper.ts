import { validate } from '@daa/io';
import { createNetwork, networkSchema, type NetworkWeights } from '@daa/policy-ppo';
import { InputError, PAPER_STATE_SIZE, paperState, type Decision, type Policy, type StepState } from '@daa/spec';
import { leaderOf, votersOf } from '../decision/examine.ts';
import { ANY_ENCODER } from '../decision/pins.ts';
import { economyOf, escalate } from './moves.ts';

// As in the simulator.
const ACTION_COUNT = 4;
const COMPLEXITY_RANGE = [0.1, 0.9] as const;
const EPISODE_STEPS = 20;
const TEAM_SIZE = 3;

/** Serves a network that was trained in the simulator: probe the team, then choose one of the paper's strategies. */
export function paperPolicy(weights: NetworkWeights): Policy {
  const network = createNetwork(validate(networkSchema, weights, 'paperPolicy'));
  if (network.featureCount !== PAPER_STATE_SIZE || network.actionCount !== ACTION_COUNT) {
    throw new InputError(
      `paperPolicy: needs a network of ${PAPER_STATE_SIZE} features and ${ACTION_COUNT} actions, ` +
        `but this one has ${network.featureCount} and ${network.actionCount}`,
    );
  }
  return {
    name: 'paper',
    pins: { encoder: ANY_ENCODER },
    verifies: true,
    decide(state) {
      const probe = { strategy: 'team', models: economyOf(state).slice(0, TEAM_SIZE) } as const;
      if (state.candidates.length === 0 && state.allows(probe)) return { action: probe, reason: 'probe' };
      const leader = leaderOf(state.candidates);
      if (!leader) return escalate(state, 'too-few-votes');

      // In the simulator's order of actions.
      const strategies: Decision[] = [
        escalate(state, 'paper-premium'),
        { action: { strategy: 'accept', candidate: leader.group }, reason: 'paper-economy' },
        { action: { strategy: 'hybrid' }, reason: 'paper-hybrid' },
        { action: { strategy: 'verify', candidate: leader.group }, reason: 'paper-verify' },
      ];
      // A lone voter has no divergence, which the network would take for agreement.
      const hasTeam = votersOf(state.candidates).length > 1;
      const mask = Uint8Array.from(strategies, ({ action }) =>
        Number(state.allows(action) && (hasTeam || action.strategy !== 'accept')),
      );
      return strategies[mask.includes(1) ? network.act(featuresOf(state), mask) : 0]!;
    },
  };
}

function featuresOf({ encoding, divergence, run }: StepState): Float32Array {
  const [easiest, hardest] = COMPLEXITY_RANGE;
  const complexity = Math.min(hardest, Math.max(easiest, encoding!.complexity));
  const depth = Math.min(run.step / (run.plannedSteps ?? EPISODE_STEPS), 1 - 1 / EPISODE_STEPS);
  return paperState(complexity)(divergence, depth);
}
