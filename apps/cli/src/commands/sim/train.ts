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

/** One selection episode for this many training steps keeps the choice of checkpoint to a fifth of the work. */
const STEPS_PER_SELECTION_EPISODE = 320;
const SELECTION_EPISODES = { min: 20, max: 5000 };

type TrainingOptions = Omit<PpoOptions, 'createEnv' | 'evaluate'>;

export interface TrainedPolicy extends PpoResult {
  /** Takes the network's likeliest action. */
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
    createEnv: () => createSimEnv(options),
    evaluate: (network) => evaluatePolicy(greedy(network), options, selection).reward,
  });
  return { ...result, policy: greedy(createNetwork(result.weights)) };
}

function greedy(network: Network): SimPolicy {
  return (view) => network.act(view.features());
}
