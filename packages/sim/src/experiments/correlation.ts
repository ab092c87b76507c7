import { pearson, spearman } from '@daa/stats';
import { simulate, type Sample } from '../evaluate.ts';
import type { SimPolicy } from '../policies.ts';
import type { SimOptions } from '../settings.ts';

export interface Correlation {
  pearson: number;
  spearman: number;
}

/** How well the probe tracks the true error, over every step that the policy meets. */
export function correlateDivergence(policy: SimPolicy, options: SimOptions, sample: Sample): Correlation {
  const divergences: number[] = [];
  const errors: number[] = [];
  const watched: SimPolicy = (view, random) => {
    divergences.push(view.divergence());
    errors.push(view.error);
    return policy(view, random);
  };
  simulate(watched, options, sample);
  return { pearson: pearson(divergences, errors), spearman: spearman(divergences, errors) };
}
