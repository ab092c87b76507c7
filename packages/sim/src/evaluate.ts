import { createRandom, InputError } from '@daa/spec';
import { marginOfError, mean } from '@daa/stats';
import { accuracyAt } from './dynamics.ts';
import { Episode } from './episode.ts';
import type { SimPolicy } from './policies.ts';
import { ACTIONS, EPISODE_STEPS, resolveSettings, type SimOptions } from './settings.ts';

export interface Sample {
  episodes: number;
  /** Policies that are run with one seed meet the same tasks and the same luck. */
  seed: number;
}

export interface EpisodeOutcome {
  complexity: number;
  /** The mean over the steps. Cost, reward, verifications and injected error are sums. */
  accuracy: number;
  cost: number;
  reward: number;
  verifications: number;
  injectedError: number;
  peakError: number;
  finalError: number;
}

export interface Simulation {
  outcomes: EpisodeOutcome[];
  /** The mean error after each step. */
  errorByStep: number[];
}

/** Means over episodes. */
export interface Summary {
  accuracy: number;
  cost: number;
  reward: number;
  verifications: number;
  finalError: number;
  /** Mean peak error over mean injected error. Undefined when none was injected. */
  amplification: number | undefined;
  /** Half the width of each 95% confidence interval. */
  margins: { accuracy: number; cost: number; reward: number };
}

export function simulate(policy: SimPolicy, options: SimOptions, { episodes, seed }: Sample): Simulation {
  if (!Number.isInteger(episodes) || episodes < 2) throw new InputError('episodes: expected a whole number above 1.');
  const settings = resolveSettings(options);
  const seeds = createRandom(seed);
  const policyRandom = seeds.fork();
  const errorSums = new Float64Array(EPISODE_STEPS);

  const outcomes = Array.from({ length: episodes }, () => {
    const episode = new Episode(settings, seeds.fork());
    const sums = { accuracy: 0, cost: 0, reward: 0, verifications: 0, injectedError: 0, peakError: 0 };
    for (let step = 0; step < EPISODE_STEPS; step++) {
      const { action, reward, cost, injectedError, error } = episode.advance(policy(episode, policyRandom));
      sums.accuracy += accuracyAt(error);
      sums.cost += cost;
      sums.reward += reward;
      if (action === ACTIONS.verify) sums.verifications++;
      sums.injectedError += injectedError;
      sums.peakError = Math.max(sums.peakError, error);
      errorSums[step]! += error;
    }
    return {
      complexity: episode.complexity,
      finalError: episode.error,
      ...sums,
      accuracy: sums.accuracy / EPISODE_STEPS,
    };
  });
  return { outcomes, errorByStep: Array.from(errorSums, (sum) => sum / episodes) };
}

export function summarize(outcomes: readonly EpisodeOutcome[]): Summary {
  const column = (name: keyof EpisodeOutcome): number[] => outcomes.map((outcome) => outcome[name]);
  const injectedError = mean(column('injectedError'));
  return {
    accuracy: mean(column('accuracy')),
    cost: mean(column('cost')),
    reward: mean(column('reward')),
    verifications: mean(column('verifications')),
    finalError: mean(column('finalError')),
    amplification: injectedError > 0 ? mean(column('peakError')) / injectedError : undefined,
    margins: {
      accuracy: marginOfError(column('accuracy')),
      cost: marginOfError(column('cost')),
      reward: marginOfError(column('reward')),
    },
  };
}

export function evaluatePolicy(policy: SimPolicy, options: SimOptions, sample: Sample): Summary {
  return summarize(simulate(policy, options, sample).outcomes);
}
