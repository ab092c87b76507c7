import type { Random } from './random.ts';

export interface EnvObservation {
  features: Float32Array;
  /** 1 for each action that may be taken. Left out when all may. */
  mask?: Uint8Array;
}

export interface EnvStep<Info = unknown> extends EnvObservation {
  reward: number;
  /** The episode reached its own end, so no value follows. */
  terminated: boolean;
  /** The episode was stopped early, so its value is bootstrapped. */
  truncated: boolean;
  /** Hidden state, which a policy never sees. */
  info?: Info;
}

/** An environment for reinforcement learning. It never resets itself, and may reuse its arrays between calls. */
export interface Env<Info = unknown> {
  readonly featureCount: number;
  readonly actionCount: number;
  /** Starts an episode that draws all of its randomness from `random`. */
  reset(random: Random): EnvObservation;
  step(action: number): EnvStep<Info>;
}
