import { createNetwork, type Network } from '@daa/policy-ppo';
import {
  PAPER_HYPERPARAMETERS,
  trainPpo,
  type Hyperparameters,
  type PpoOptions,
  type PpoResult,
} from '@daa/policy-ppo/train';
import { createSimEnv, evaluatePolicy, type SimOptions, type SimPolicy } from '@daa/sim';
import { createRandom } from '@daa/spec';

export const SIM_HYPERPARAMETERS = {
  // An episode earns about 20, and an action's effect shows within a few steps.
  tuned: { rewardScale: 0.1, gaeLambda: 0.5 },
  paper: PAPER_HYPERPARAMETERS,
} satisfies Record<string, Partial<Hyperparameters>>;

/** A blind critic cannot tell what a verification gained, so advantages must come from the rewards that follow. */
const BLIND_HYPERPARAMETERS = { gaeLambda: 0.95 };

/** One selection episode for this many training steps keeps the choice of checkpoint to a fifth of the work. */
const STEPS_PER_SELECTION_EPISODE = 320;
const SELECTION_EPISODES = { min: 20, max: 5000 };

type TrainingOptions = Omit<PpoOptions, 'createEnv' | 'evaluate'>;

export interface TrainedPolicy extends PpoResult {
  policy: SimPolicy;
}

/** Seeds for the episodes that pick among policies and for those that are reported. Training meets neither. */
export function heldOutSeeds(seed: number): { selection: number; test: number } {
  const random = createRandom(seed);
  return { selection: random.integer(Number.MAX_SAFE_INTEGER), test: random.integer(Number.MAX_SAFE_INTEGER) };
}

export async function trainInSimulator(options: SimOptions, training: TrainingOptions): Promise<TrainedPolicy> {
  const wanted = Math.round(training.totalSteps / STEPS_PER_SELECTION_EPISODE);
  const selection = {
    episodes: Math.min(Math.max(wanted, SELECTION_EPISODES.min), SELECTION_EPISODES.max),
    seed: heldOutSeeds(training.seed).selection,
  };
  const result = await trainPpo({
    ...training,
    hyperparameters: { ...training.hyperparameters, ...(isBlind(options) && BLIND_HYPERPARAMETERS) },
    createEnv: () => createSimEnv(options),
    evaluate: (network) => evaluatePolicy(policyOf(network, options), options, selection).reward,
  });
  return { ...result, policy: policyOf(createNetwork(result.weights), options) };
}

/** The state gives no sign of the error. */
function isBlind({ state, without }: SimOptions): boolean {
  return state === 'deployable' && without === 'diversity';
}

/** Takes the likeliest action. A blind network learns how often to verify and not when, so its actions are sampled. */
function policyOf(network: Network, options: SimOptions): SimPolicy {
  const samples = isBlind(options);
  return (view, random) => network.act(view.features(), undefined, samples ? random : undefined);
}
