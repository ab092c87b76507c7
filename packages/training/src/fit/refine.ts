import { bestOf, networkInput, type Plan } from '@daa/router/fit';
import { createNetwork, type NetworkWeights } from '@daa/policy-ppo';
import { fitSupervised, trainPpo } from '@daa/policy-ppo/train';
import { DaaError, type Random } from '@daa/spec';
import type { Case } from './evidence.ts';
import { mean } from './linear.ts';
import { planEnv } from './plan-env.ts';
import { choiceAt } from './planner.ts';
import { nodeOf, walkCases, type Walk } from './walk.ts';

export interface Refinement {
  /** Present where PPO validated better than the plan. */
  network?: NetworkWeights;
  note: string;
}

const VALIDATION_SHARE = 1 / 3;
const MIN_CASES = 150;
const DEMONSTRATIONS = 2000;
const PPO_STEPS = 20_000;
/** The share of a demonstration that is spread over the other actions, so that PPO starts out willing to try them. */
const EXPLORATION = 0.08;
/** The plan is the simpler policy, so PPO must beat it by this many standard errors. */
const REQUIRED_LEAD = 2;

async function imitate(cases: readonly Case[], plans: readonly Plan[], random: Random): Promise<NetworkWeights> {
  const examples = { features: [] as Float32Array[], masks: [] as Uint8Array[], targets: [] as number[][] };
  for (let episode = 0; episode < DEMONSTRATIONS; episode++) {
    const [entry, plan] = [cases[random.integer(cases.length)]!, plans[random.integer(plans.length)]!];
    let asked = 0;
    for (const seat of [...walkCases([entry], plan)[0]!.seats.filter((seat) => seat > 0), 0]) {
      const choice = choiceAt(plan, nodeOf(plan, asked), entry);
      const { features, mask } = networkInput(choice);
      const share = EXPLORATION / mask.reduce((count, allowed) => count + allowed);
      examples.features.push(features);
      examples.masks.push(mask);
      examples.targets.push(
        Array.from(
          mask,
          (allowed, action) => allowed * share + (action === bestOf(choice.gains) ? 1 - EXPLORATION : 0),
        ),
      );
      asked |= 1 << seat;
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

/** Whether the first walks are worth more than the second: clearly by their beliefs, and no less by their labels. */
function isBetter(first: readonly Walk[], second: readonly Walk[], costWeight: number): boolean {
  const leads = (rightness: (walk: Walk) => number): number[] =>
    first.map(
      (walk, index) => rightness(walk) - rightness(second[index]!) - costWeight * (walk.cost - second[index]!.cost),
    );
  const believed = leads(({ belief }) => belief);
  const lead = mean(believed);
  const standardError = Math.sqrt(mean(believed.map((value) => (value - lead) ** 2)) / believed.length);
  return lead > REQUIRED_LEAD * standardError && mean(leads(({ correct }) => Number(correct))) >= 0;
}

/** Trains one network for all the plans by PPO, from an imitation of them, and keeps it where it validates better. */
export async function refine(cases: readonly Case[], plans: readonly Plan[], random: Random): Promise<Refinement[]> {
  const skipped = (cause: string): Refinement[] =>
    plans.map(() => ({ note: `It follows the supervised plan: ${cause}.` }));
  if (cases.length < MIN_CASES) return skipped(`PPO needs ${MIN_CASES} questions to fit to`);
  const cut = Math.floor(cases.length * VALIDATION_SHARE);
  const [validation, training] = [cases.slice(0, cut), cases.slice(cut)];
  let weights: NetworkWeights;
  try {
    ({ weights } = await trainPpo({
      createEnv: () => planEnv(training, plans),
      seed: random.integer(2 ** 32),
      totalSteps: PPO_STEPS,
      initial: await imitate(training, plans, random),
      hyperparameters: {
        discount: 1,
        gaeLambda: 0.5,
        entropyWeight: 0,
        epochs: 2,
        learningRate: 0.003,
      },
    }));
  } catch (error) {
    if (error instanceof DaaError && error.code === 'missing-dependency')
      return skipped('PPO needs TensorFlow.js, which is not installed');
    throw error;
  }
  const network = createNetwork(weights);
  return plans.map((plan) =>
    isBetter(walkCases(validation, plan, network), walkCases(validation, plan), plan.costWeight)
      ? { network: weights, note: 'It follows the PPO network, which validated better than the supervised plan.' }
      : { note: 'It follows the supervised plan, which PPO did not improve on in validation.' },
  );
}
