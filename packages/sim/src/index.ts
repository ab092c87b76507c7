export { createRandom } from '@daa/spec';
export type { Env, Random } from '@daa/spec';
export type { TTest } from '@daa/stats';
export { createSimEnv } from './env.ts';
export type { SimStep, SimView } from './episode.ts';
export {
  evaluatePolicy,
  simulate,
  summarize,
  type EpisodeOutcome,
  type Sample,
  type Simulation,
  type Summary,
} from './evaluate.ts';
export { correlateDivergence, type Correlation } from './experiments/correlation.ts';
export { checkErrorGrowth, type ErrorGrowth } from './experiments/error-growth.ts';
export { pairedTTest } from './experiments/significance.ts';
export { stratify, type Stratum } from './experiments/strata.ts';
export {
  accuracyOnFrontier,
  solveFrontier,
  solveOptimum,
  type Expectation,
  type FrontierPoint,
  type Optimum,
} from './optimum.ts';
export { BASELINES, divergenceRule, type Baseline, type SimPolicy } from './policies.ts';
export {
  ACTIONS,
  DOMAINS,
  simOptionsSchema,
  type Ablation,
  type Domain,
  type DomainProfile,
  type Preset,
  type SimOptions,
  type StateKind,
} from './settings.ts';
