import { marginOfError, mean } from '@daa/stats';
import { expectedFinalError } from '../dynamics.ts';
import { simulate, type Sample } from '../evaluate.ts';
import { BASELINES } from '../policies.ts';
import { ACTIONS, DOMAINS } from '../settings.ts';

export interface ErrorGrowth {
  strategy: 'economy' | 'hybrid' | 'premium';
  complexity: number;
  /** The final error, by Proposition 1 and as the mean of simulated episodes. */
  predicted: number;
  simulated: number;
  /** Half the width of the simulated mean's 95% confidence interval. */
  margin: number;
}

/** Checks the paper's Proposition 1, which holds with equality when nothing is verified. */
export function checkErrorGrowth(strategy: ErrorGrowth['strategy'], complexity: number, sample: Sample): ErrorGrowth {
  const domain = { ...DOMAINS.plancraft, complexityRange: [complexity, complexity] as const };
  const errors = simulate(BASELINES[strategy], { domain }, sample).outcomes.map(({ finalError }) => finalError);
  const predicted = expectedFinalError(ACTIONS[strategy], complexity);
  return { strategy, complexity, predicted, simulated: mean(errors), margin: marginOfError(errors) };
}
