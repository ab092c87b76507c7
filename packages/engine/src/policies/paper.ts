import { validate } from '@daa/io';
import { createNetwork, networkSchema, type NetworkWeights } from '@daa/policy-ppo';
import { InputError, type Decision, type Policy, type StepState } from '@daa/spec';
import { leaderOf, votersOf } from '../examine.ts';
import { ANY_ENCODER } from '../options.ts';
import { economyOf, escalate } from './moves.ts';

// The simulator's deployable state.
const ENCODING_SIZE = 64;
const FEATURE_COUNT = ENCODING_SIZE + 2;
const ACTION_COUNT = 4;
const MEDIAN_NORM = 3;
const COMPLEXITY_RANGE = [0.1, 0.9] as const;
const DIVERGENCE_WEIGHT = 4;
const MIN_CONVERGENCE = -5;
const EPISODE_STEPS = 20;
const TEAM_SIZE = 3;

/** Serves a network that was trained in the simulator: probe the team, then choose one of the paper's strategies. */
export function paperPolicy(weights: NetworkWeights): Policy {
  const network = createNetwork(validate(networkSchema, weights, 'paperPolicy'));
  if (network.featureCount !== FEATURE_COUNT || network.actionCount !== ACTION_COUNT) {
    throw new InputError(
      `paperPolicy: needs a network of ${FEATURE_COUNT} features and ${ACTION_COUNT} actions, ` +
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

// The simulator has no text: its encoding is a function of complexity alone, so the same function is used here.
function featuresOf({ encoding, divergence, run }: StepState): Float32Array {
  const [easiest, hardest] = COMPLEXITY_RANGE;
  const complexity = Math.min(hardest, Math.max(easiest, encoding!.complexity));
  const norm = MEDIAN_NORM + Math.log(complexity / (1 - complexity));
  const features = new Float32Array(FEATURE_COUNT).fill(norm / Math.sqrt(ENCODING_SIZE));
  features[ENCODING_SIZE] = Math.max(MIN_CONVERGENCE, 1 - DIVERGENCE_WEIGHT * divergence);
  features[ENCODING_SIZE + 1] = Math.min(run.step / (run.plannedSteps ?? EPISODE_STEPS), 1 - 1 / EPISODE_STEPS);
  return features;
}
