import { clamp } from '@daa/stats';
import { createNetwork, type Network } from '@daa/policy-ppo';
import { fitSupervised, trainPpo } from '@daa/policy-ppo/train';
import type { Env, Random } from '@daa/spec';
import { mean } from '@daa/stats';
import { drawChains, runChains, startOf, type ChainRules, type Options, type Pacer, type Progress } from './chain.ts';

export interface Pacers {
  /** The one policy that does best when used at every step. */
  fixed: Pacer;
  /** The most careful policy whose mean cost, with a margin, fits what is left for each step beyond a reserve. */
  rule: Pacer;
  ppo: Pacer;
}

const TUNING_CHAINS = 3000;
const MARGINS = [0.6, 0.8, 1, 1.3, 1.7, 2.5];
/** Held back for a dear step, in premium answers. */
const RESERVES = [0, 0.25, 0.5, 1, 1.5, 2.5];
const DEMONSTRATED_STEPS = 6000;
/** The share of a demonstration that goes to each neighbouring policy, so that PPO starts out willing to try them. */
const EXPLORATION = 0.15;
const PPO_STEPS = 150_000;
const REWARD_SCALE = 5;
const MAX_LOG_RATIO = 4;

function featuresOf({ step, plannedSteps, spentUsd, budgetUsd }: Progress): Float32Array {
  const stepsLeft = Math.max(plannedSteps - step, 1);
  const shareLeft = Math.max(1 - spentUsd / budgetUsd, 0);
  const slack = clamp(Math.log((shareLeft * plannedSteps) / stepsLeft), -MAX_LOG_RATIO, MAX_LOG_RATIO);
  return Float32Array.of(stepsLeft / plannedSteps, 1 / stepsLeft, shareLeft, slack);
}

/**
 * The expected sum of rewards is the chance of success, up to a constant factor and offset. Each step is paid for how
 * much likelier it was to be right than under the `reference` policy, which cancels most of the luck of the draw.
 */
function chainEnv(questions: readonly Options[], rules: ChainRules, reference: number): Env {
  const usual = Math.max(mean(questions.map((options) => options[reference]!.right)), Number.EPSILON);
  let chain: Options[] = [];
  let progress = startOf(rules);
  let prospect = 1;
  return {
    featureCount: featuresOf(progress).length,
    actionCount: questions[0]!.length,
    reset(random) {
      [chain, progress, prospect] = [drawChains(questions, rules.steps, 1, random)[0]!, startOf(rules), 1];
      return { features: featuresOf(progress) };
    },
    step(action) {
      const options = chain[progress.step++]!;
      progress.spentUsd += options[action]!.cost;
      const overspent = progress.spentUsd > rules.budget;
      const right = overspent ? 0 : options[action]!.right;
      const reward = (prospect * (right - options[reference]!.right)) / usual;
      prospect *= right / usual;
      const terminated = overspent || progress.step === rules.steps;
      return { features: featuresOf(progress), reward, terminated, truncated: false };
    },
  };
}

function demonstrations(
  chains: readonly Options[][],
  rules: ChainRules,
  teacher: Pacer,
): { features: Float32Array[]; targets: number[][] } {
  const examples = { features: [] as Float32Array[], targets: [] as number[][] };
  runChains(chains.slice(0, DEMONSTRATED_STEPS / rules.steps), rules, (progress) => {
    const action = teacher(progress);
    const shareOf = (distance: number): number => [1 - 2 * EXPLORATION, EXPLORATION][distance] ?? 0;
    examples.features.push(featuresOf(progress));
    examples.targets.push(chains[0]![0]!.map((_, other) => shareOf(Math.abs(other - action))));
    return action;
  });
  return examples;
}

/** Tunes all three ways of pacing a run on the same chains of training questions. */
export async function fitPacers(questions: readonly Options[], rules: ChainRules, random: Random): Promise<Pacers> {
  const chains = drawChains(questions, rules.steps, TUNING_CHAINS, random);
  const successOf = (pacer: Pacer): number => runChains(chains, rules, pacer).success;
  const bestAmong = (pacers: Pacer[]): Pacer =>
    pacers
      .map((pacer) => ({ pacer, success: successOf(pacer) }))
      .reduce((best, each) => (each.success > best.success ? each : best)).pacer;

  const costs = questions[0]!.map((_, policy) => mean(questions.map((options) => options[policy]!.cost)));
  const fixed = bestAmong(costs.map((_, policy) => () => policy));
  const ruleWith =
    (margin: number, reserve: number): Pacer =>
    ({ step, plannedSteps, spentUsd, budgetUsd }) => {
      const allowance = (budgetUsd - spentUsd - reserve) / (plannedSteps - step);
      const policy = costs.findIndex((cost) => margin * cost <= allowance);
      return policy < 0 ? costs.length - 1 : policy;
    };
  const rule = bestAmong(MARGINS.flatMap((margin) => RESERVES.map((reserve) => ruleWith(margin, reserve))));

  const seed = random.integer(2 ** 32);
  const pacerOf =
    (network: Network): Pacer =>
    (progress) =>
      network.act(featuresOf(progress));
  const { weights } = await trainPpo({
    createEnv: () => chainEnv(questions, rules, fixed(startOf(rules))),
    seed,
    totalSteps: PPO_STEPS,
    initial: await fitSupervised({
      ...demonstrations(chains, rules, bestAmong([fixed, rule])),
      seed,
      hiddenSizes: [24],
      epochs: 15,
      learningRate: 0.05,
    }),
    hyperparameters: {
      discount: 1,
      entropyWeight: 0,
      epochs: 2,
      envCount: 128,
      minibatchSize: 512,
      learningRate: 0.005,
      rewardScale: REWARD_SCALE,
    },
    evaluate: (network) => successOf(pacerOf(network)),
  });
  return { fixed, rule, ppo: pacerOf(createNetwork(weights)) };
}
