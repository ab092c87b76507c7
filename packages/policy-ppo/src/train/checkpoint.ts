import { isDeepStrictEqual } from 'node:util';
import { InputError, type RandomState } from '@daa/spec';
import { z } from 'zod';
import { networkSchema, toParameters, type NetworkWeights } from '../weights.ts';
import { hyperparametersSchema, type Hyperparameters } from './hyperparameters.ts';
import type { Episode } from './rollout.ts';
import type { UpdateStatistics } from './update.ts';

export interface UpdateLog extends UpdateStatistics {
  /** Environment steps so far. */
  steps: number;
  /** The mean over the episodes that ended during this rollout, if any did. */
  episodeReward?: number;
  /** What `evaluate` returned, if it ran after this update. */
  score?: number;
}

/** All that decides the course of a run, apart from the environment. */
interface RunSettings {
  seed: number;
  totalSteps: number;
  hyperparameters: Hyperparameters;
}

interface ScoredWeights {
  weights: NetworkWeights;
  score: number;
}

/** A run between two updates, as plain JSON. */
export interface Checkpoint extends RunSettings {
  version: 1;
  weights: NetworkWeights;
  optimizer: { steps: number; means: number[]; squares: number[] };
  random: RandomState;
  episodes: Episode[];
  history: UpdateLog[];
  best?: ScoredWeights;
}

const count = z.int().nonnegative();
const randomState = z.tuple([z.int(), z.int(), z.int(), z.int()]);

export const checkpointSchema: z.ZodType<Checkpoint> = z
  .object({
    version: z.literal(1),
    seed: z.number(),
    totalSteps: count,
    hyperparameters: hyperparametersSchema,
    weights: networkSchema,
    optimizer: z.object({ steps: count, means: z.array(z.number()), squares: z.array(z.number().nonnegative()) }),
    random: randomState,
    episodes: z.array(z.object({ seed: randomState, actions: z.array(count), reward: z.number() })),
    history: z.array(
      z.object({
        steps: count,
        episodeReward: z.number().optional(),
        policyLoss: z.number(),
        valueLoss: z.number(),
        entropy: z.number(),
        kl: z.number(),
        clipFraction: z.number(),
        explainedVariance: z.number(),
        score: z.number().optional(),
      }),
    ),
    best: z.object({ weights: networkSchema, score: z.number() }).optional(),
  })
  .refine(({ episodes, hyperparameters }) => episodes.length === hyperparameters.envCount, {
    path: ['episodes'],
    message: 'expected one for each environment',
  })
  .refine(
    ({ optimizer, weights }) =>
      [optimizer.means, optimizer.squares].every(({ length }) => length === toParameters(weights).values.length),
    { path: ['optimizer'], message: 'expected one average for each weight', when: ({ issues }) => issues.length === 0 },
  );

/** Refuses a checkpoint of another run, naming the first setting that differs. */
export function checkSameRun(checkpoint: Checkpoint, run: RunSettings): void {
  const flatten = ({ seed, totalSteps, hyperparameters }: RunSettings): Record<string, unknown> => ({
    seed,
    totalSteps,
    ...hyperparameters,
  });
  const saved = flatten(checkpoint);
  for (const [name, value] of Object.entries(flatten(run))) {
    if (isDeepStrictEqual(saved[name], value)) continue;
    throw new InputError(
      `The checkpoint was made with ${name} ${JSON.stringify(saved[name])}, but this run has ${JSON.stringify(value)}.`,
    );
  }
}
