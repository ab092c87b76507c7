import { createNetwork, type NetworkWeights } from '@daa/policy-ppo';
import { fitSupervised, trainPpo } from '@daa/policy-ppo/train';
import { DaaError, type Random } from '@daa/spec';
import { follow, leadOf, type TrainingCase } from '../fit/cases.ts';
import type { LookaheadPlan } from '../lookahead/predict.ts';
import { observationAt, recordingEnv } from './env.ts';

export interface Refinement {
  /** The plans, marked where the network validated better. */
  plans: LookaheadPlan[];
  network?: NetworkWeights;
}

/** The first inner folds validate the network, and the rest train it. */
const VALIDATION_FOLDS = 2;
const MIN_CASES = 150;
const DEMONSTRATIONS = 800;
const PPO_STEPS = 7680;
/** The share of a demonstration that is spread over the other actions, so that PPO starts out willing to try them. */
const EXPLORATION = 0.08;
/** The plan is the simpler policy, so PPO must beat it by this many standard errors. */
const REQUIRED_LEAD = 2;

function imitate(
  cases: readonly TrainingCase[],
  plans: readonly LookaheadPlan[],
  random: Random,
): Promise<NetworkWeights> {
  const examples = { features: [] as Float32Array[], masks: [] as Uint8Array[], targets: [] as number[][] };
  for (let episode = 0; episode < DEMONSTRATIONS; episode++) {
    const [entry, plan] = [cases[random.integer(cases.length)]!, plans[random.integer(plans.length)]!];
    let asked = 0;
    for (const taken of follow(entry, plan).actions) {
      const { features, mask } = observationAt(plan, entry, asked);
      const share = EXPLORATION / mask.reduce((count, allowed) => count + allowed);
      examples.features.push(features);
      examples.masks.push(mask);
      examples.targets.push(
        Array.from(mask, (allowed, action) => allowed * share + (action === taken ? 1 - EXPLORATION : 0)),
      );
      asked |= 1 << taken;
    }
  }
  const values = examples.features.map(() => 0);
  return fitSupervised({
    ...examples,
    values,
    seed: random.integer(2 ** 32),
    hiddenSizes: [32],
    epochs: 8,
    learningRate: 0.04,
  });
}

/** Trains one network for all the plans by PPO, from an imitation of them, and keeps it where it validates better. */
export async function refine(
  cases: readonly TrainingCase[],
  plans: LookaheadPlan[],
  random: Random,
): Promise<Refinement> {
  const validation = cases.filter(({ fold }) => fold < VALIDATION_FOLDS);
  const training = cases.filter(({ fold }) => fold >= VALIDATION_FOLDS);
  if (cases.length < MIN_CASES || training.length === 0) return { plans };
  let weights: NetworkWeights;
  try {
    ({ weights } = await trainPpo({
      createEnv: () => recordingEnv(training, plans),
      seed: random.integer(2 ** 32),
      totalSteps: PPO_STEPS,
      initial: await imitate(training, plans, random),
      hyperparameters: { discount: 1, gaeLambda: 0.5, entropyWeight: 0, epochs: 2, learningRate: 0.003 },
    }));
  } catch (error) {
    // TensorFlow.js is optional.
    if (error instanceof DaaError && error.code === 'missing-dependency') return { plans };
    throw error;
  }
  const network = createNetwork(weights);
  const rewards = (plan: LookaheadPlan): number[] => validation.map((entry) => follow(entry, plan, { network }).reward);
  const refined = plans.map((plan) => {
    const learned = { ...plan, followsNetwork: true };
    return leadOf(validation, rewards(learned), rewards(plan)) > REQUIRED_LEAD ? learned : plan;
  });
  return { plans: refined, ...(refined.some(({ followsNetwork }) => followsNetwork) && { network: weights }) };
}
