import {
  simOptionsSchema,
  simulate,
  summarize,
  type Sample,
  type SimOptions,
  type SimPolicy,
  type Simulation,
  type Summary,
} from '@daa/sim';
import { heldOutSeeds, SIM_HYPERPARAMETERS, trainInSimulator, type TrainedPolicy } from '../sim/train.ts';

export interface StudySize {
  /** For each policy. */
  trainingSteps: number;
  /** For each figure. */
  episodes: number;
}

export const STUDY_SIZES = {
  full: { trainingSteps: 200_000, episodes: 10_000 },
  quick: { trainingSteps: 1280, episodes: 100 },
} satisfies Record<string, StudySize>;

/** A trained policy, with its test episodes in the simulator that it was trained in. */
interface Trial extends TrainedPolicy, Simulation {
  summary: Summary;
}

/** Trains each policy once, however many experiments ask for it, and tests them all on the same held-out episodes. */
export class Study {
  readonly test: Sample;
  /** For choosing among policies. */
  readonly selection: Sample;
  readonly #seed: number;
  readonly #trainingSteps: number;
  readonly #onTrained: () => void;
  readonly #trials = new Map<string, Trial>();

  constructor(seed: number, { trainingSteps, episodes }: StudySize, onTrained: () => void) {
    const seeds = heldOutSeeds(seed);
    this.test = { episodes, seed: seeds.test };
    this.selection = { episodes, seed: seeds.selection };
    this.#seed = seed;
    this.#trainingSteps = trainingSteps;
    this.#onTrained = onTrained;
  }

  async trial(options: SimOptions, settings: keyof typeof SIM_HYPERPARAMETERS = 'tuned'): Promise<Trial> {
    const key = JSON.stringify([simOptionsSchema.parse(options), settings]);
    const known = this.#trials.get(key);
    if (known) return known;
    const trained = await trainInSimulator(options, {
      seed: this.#seed,
      totalSteps: this.#trainingSteps,
      hyperparameters: SIM_HYPERPARAMETERS[settings],
    });
    const trial = { ...trained, ...this.run(trained.policy, options) };
    this.#trials.set(key, trial);
    this.#onTrained();
    return trial;
  }

  run(policy: SimPolicy, options: SimOptions): Simulation & { summary: Summary } {
    const simulation = simulate(policy, options, this.test);
    return { ...simulation, summary: summarize(simulation.outcomes) };
  }
}
