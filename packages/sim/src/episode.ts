import { paperState, type Random } from '@daa/spec';
import {
  amplificationFactor,
  costPenalty,
  injectionChance,
  MAX_INJECTED_ERROR,
  qualityReward,
  recoveredError,
  recovers,
} from './dynamics.ts';
import { probeDivergence } from './probe.ts';
import { ACTIONS, EPISODE_STEPS, type SimSettings } from './settings.ts';

/** What a policy may look at. One that is meant for service reads only `features` or `divergence`. */
export interface SimView {
  readonly complexity: number;
  /** The true error. */
  readonly error: number;
  /** Steps taken so far. */
  readonly step: number;
  /** This step's probe. */
  divergence(): number;
  /** The 66-number state. The next call overwrites it. */
  features(): Float32Array;
}

export interface SimStep {
  /** The action that ran, which differs from the one chosen when a verification was forced. */
  action: number;
  reward: number;
  cost: number;
  injectedError: number;
  /** After the step. */
  error: number;
}

/** One task of 20 steps. Its luck depends on the seed alone, so policies that share a seed can be compared in pairs. */
export class Episode implements SimView {
  readonly complexity: number;
  error = 0;
  step = 0;
  readonly #settings: SimSettings;
  readonly #random: Random;
  /** Apart from `#random`, so that a policy that skips the probe meets the same errors. */
  readonly #probeRandom: Random;
  readonly #state: ReturnType<typeof paperState>;
  #divergence: number | undefined;

  constructor(settings: SimSettings, random: Random) {
    const [low, high] = settings.complexityRange;
    this.#settings = settings;
    this.#random = random;
    this.#probeRandom = random.fork();
    this.complexity = low + (high - low) * random.next();
    const decoy = low + (high - low) * random.next();
    const shown = settings.without === 'encoder' ? decoy : this.complexity;
    this.#state = paperState(shown);
  }

  divergence(): number {
    if (this.#settings.without === 'diversity') return 0;
    return (this.#divergence ??= probeDivergence(this.complexity, this.error, this.#probeRandom));
  }

  features(): Float32Array {
    const shownError = this.#settings.state === 'paper' ? this.error : 0;
    return this.#state(this.divergence(), this.step / EPISODE_STEPS, shownError);
  }

  advance(chosen: number): SimStep {
    const settings = this.#settings;
    if (this.step === EPISODE_STEPS) throw new RangeError('The episode is over.');
    if (settings.costs[chosen] === undefined) throw new RangeError(`There is no action ${chosen}.`);
    const isForced = settings.verifyAbove !== undefined && this.divergence() > settings.verifyAbove;
    const action = isForced ? ACTIONS.verify : chosen;
    const luck = this.#random.next();
    const size = MAX_INJECTED_ERROR * this.#random.next();

    let injectedError = 0;
    if (recovers(action, settings)) {
      this.error = recoveredError(this.error, this.complexity);
    } else {
      if (luck < injectionChance(action, this.complexity)) injectedError = size;
      this.error = amplificationFactor(this.complexity) * this.error + injectedError;
    }
    this.step++;
    this.#divergence = undefined;
    const reward = qualityReward(this.error, settings) - costPenalty(action, settings);
    return { action, reward, cost: settings.costs[action]!, injectedError, error: this.error };
  }
}
