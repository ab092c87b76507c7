import type { NetworkWeights } from '@daa/policy-ppo';
import { trainPpo } from '@daa/policy-ppo/train';
import { DaaError, type Env, type EnvStep, type Random } from '@daa/spec';
import { zeros } from '@daa/stats/maths';
import { maskOf, runChoices, type RunChoice } from './decide.ts';
import { FEATURE_COUNT, OPTION_COUNT } from './features.ts';
import type { RunPolicy } from './policy-file.ts';
import { firstState, nextTrial, withAttempt, type TaskRow, type Trial } from './replay.ts';
import type { RunDecision, RunState } from './state.ts';

const PPO_STEPS = 10_000;
/** How firmly the untrained network follows the planner. It must stray now and then to learn. */
const PLANNER_TRUST = 3;

/** Recorded tasks as episodes. The reward is the recorded success, less the weighted cost that was recorded. */
export function runEnv(policies: readonly RunPolicy[], rows: readonly TaskRow[]): Env {
  const settings = policies.map((policy) => ({ ...policy.planner!, policy, choiceAt: runChoices(policy) }));
  let [setting, row, rotation] = [settings[0]!, rows[0]!, 0];
  let [state, choice, played, random]: [RunState?, RunChoice?, Trial[]?, Random?] = [];

  /** Carries out a decision, and those after it that the guards leave no choice in. */
  function play(decision: RunDecision, reward: number): EnvStep {
    if (decision.action !== 'attempt') {
      const success = played!.at(decision.action === 'accept' ? decision.attempt : -1)?.success ?? false;
      const features = new Float32Array(FEATURE_COUNT);
      return { features, reward: reward + Number(success), terminated: true, truncated: false };
    }
    const trial = nextTrial(row, decision.model, rotation, state!);
    played!.push(trial);
    state = withAttempt(state!, decision.model, trial, random!.next() < trial.passChance);
    choice = setting.choiceAt(state);
    const net = reward - (setting.costWeight * trial.costUsd) / setting.forecast.premiumCostUsd;
    if (!choice.features) return play(choice.options[0]!.decision, net);
    return { features: choice.features(), mask: maskOf(choice), reward: net, terminated: false, truncated: false };
  }

  return {
    featureCount: FEATURE_COUNT,
    actionCount: OPTION_COUNT,
    reset(source) {
      [random, played] = [source, []];
      [setting, row] = [settings[random.integer(settings.length)]!, rows[random.integer(rows.length)]!];
      rotation = random.integer(2 ** 16);
      state = firstState(row, setting.policy.budgetUsd, 1);
      choice = setting.choiceAt(state);
      const mask = new Uint8Array(OPTION_COUNT);
      mask.set(maskOf(choice));
      return { features: choice.features?.() ?? new Float32Array(FEATURE_COUNT), mask };
    },
    step: (action) => play(choice!.options[action]!.decision, 0),
  };
}

/** A linear actor whose likeliest action is the planner's. */
function plannerAsNetwork(): NetworkWeights {
  const outputs = OPTION_COUNT + 1;
  const weights = zeros(FEATURE_COUNT * outputs);
  for (let action = 0; action < OPTION_COUNT; action++) weights[action * outputs + action] = PLANNER_TRUST;
  const layers = [{ weights, biases: zeros(outputs) }];
  return { version: 1, featureCount: FEATURE_COUNT, actionCount: OPTION_COUNT, layers };
}

/** One network for all the planners, trained by PPO from their own choices. Undefined without TensorFlow.js. */
export async function fitNetwork(
  planners: readonly RunPolicy[],
  rows: readonly TaskRow[],
  random: Random,
): Promise<NetworkWeights | undefined> {
  try {
    const { weights } = await trainPpo({
      createEnv: () => runEnv(planners, rows),
      seed: random.integer(2 ** 32),
      totalSteps: PPO_STEPS,
      initial: plannerAsNetwork(),
      hyperparameters: { discount: 1, gaeLambda: 0.95, entropyWeight: 0, learningRate: 0.01 },
    });
    return weights;
  } catch (error) {
    if (error instanceof DaaError && error.code === 'missing-dependency') return undefined;
    throw error;
  }
}
