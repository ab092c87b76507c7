import { createRandom, InputError, type Env, type EnvObservation, type Random, type RandomState } from '@daa/spec';
import { ActionDistribution } from '../distribution.ts';
import type { Trajectories } from './advantages.ts';
import type { BatchedNetwork } from './batched-network.ts';
import type { Hyperparameters } from './hyperparameters.ts';

export interface Rollout extends Trajectories {
  features: Float32Array;
  masks: Uint8Array;
  actions: Int32Array;
  logProbabilities: Float32Array;
  /** The unscaled reward of each episode that ended. */
  episodeRewards: number[];
}

/** An episode under way. Replaying it restores an environment, which therefore need not be serialisable. */
export interface Episode {
  seed: RandomState;
  actions: number[];
  reward: number;
}

/** Steps several environments side by side, so that the network sees them as one batch. */
export class RolloutCollector {
  readonly episodes: Episode[] = [];
  readonly #envs: readonly Env[];
  readonly #random: Random;
  /** The observation that each environment now waits on. */
  readonly #features: Float32Array;
  readonly #masks: Uint8Array;

  constructor(envs: readonly Env[], random: Random, episodes?: readonly Episode[]) {
    this.#envs = envs;
    this.#random = random;
    this.#features = new Float32Array(envs.length * envs[0]!.featureCount);
    this.#masks = new Uint8Array(envs.length * envs[0]!.actionCount);
    envs.forEach((_env, index) => this.#begin(index, structuredClone(episodes?.[index])));
  }

  collect(network: BatchedNetwork, { stepsPerEnv, rewardScale }: Hyperparameters): Rollout {
    const envCount = this.#envs.length;
    const { featureCount, actionCount } = network.parameters;
    const outputCount = actionCount + 1;
    const rollout = emptyRollout(envCount, stepsPerEnv, featureCount, actionCount);
    const distribution = new ActionDistribution(actionCount);

    network.withForward((forward) => {
      for (let step = 0; step <= stepsPerEnv; step++) {
        const firstRow = step * envCount;
        const outputs = forward(this.#features);
        for (let env = 0; env < envCount; env++)
          rollout.values[firstRow + env] = outputs[env * outputCount + actionCount]!;
        if (step === stepsPerEnv) break;
        rollout.features.set(this.#features, firstRow * featureCount);
        rollout.masks.set(this.#masks, firstRow * actionCount);

        for (let env = 0; env < envCount; env++) {
          const row = firstRow + env;
          const action = distribution
            .fill(outputs, env * outputCount, this.#masks, env * actionCount)
            .sample(this.#random);
          const result = this.#envs[env]!.step(action);
          if (!Number.isFinite(result.reward))
            throw new InputError(`The environment gave a reward of ${result.reward}.`);
          rollout.actions[row] = action;
          rollout.logProbabilities[row] = distribution.logProbabilities[action]!;
          rollout.rewards[row] = result.reward * rewardScale;

          const episode = this.episodes[env]!;
          episode.actions.push(action);
          episode.reward += result.reward;
          if (result.terminated || result.truncated) {
            rollout.ended[row] = 1;
            rollout.endValues[row] = result.terminated ? 0 : forward(result.features)[actionCount]!;
            rollout.episodeRewards.push(episode.reward);
            this.#begin(env);
          } else {
            this.#observe(env, result);
          }
        }
      }
    });
    return rollout;
  }

  #begin(index: number, episode: Episode = { seed: this.#random.fork().state(), actions: [], reward: 0 }): void {
    const env = this.#envs[index]!;
    let observation = env.reset(createRandom(episode.seed));
    for (const action of episode.actions) observation = env.step(action);
    this.episodes[index] = episode;
    this.#observe(index, observation);
  }

  #observe(index: number, { features, mask }: EnvObservation): void {
    const { featureCount, actionCount } = this.#envs[0]!;
    if (features.length !== featureCount || (mask && mask.length !== actionCount)) {
      throw new InputError(
        `The environment declares ${featureCount} features and ${actionCount} actions, but gave ` +
          `${features.length} features${mask ? ` and a mask of ${mask.length}` : ''}.`,
      );
    }
    this.#features.set(features, index * featureCount);
    for (let action = 0; action < actionCount; action++)
      this.#masks[index * actionCount + action] = mask?.[action] ?? 1;
  }
}

function emptyRollout(envCount: number, stepsPerEnv: number, featureCount: number, actionCount: number): Rollout {
  const rows = envCount * stepsPerEnv;
  return {
    envCount,
    features: new Float32Array(rows * featureCount),
    masks: new Uint8Array(rows * actionCount),
    actions: new Int32Array(rows),
    logProbabilities: new Float32Array(rows),
    rewards: new Float32Array(rows),
    values: new Float32Array(rows + envCount),
    ended: new Uint8Array(rows),
    endValues: new Float32Array(rows),
    episodeRewards: [],
  };
}
