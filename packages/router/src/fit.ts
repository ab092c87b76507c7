export { pollVoters, scoreCascades } from './cascade/fit.ts';
export { observe } from './features/observe.ts';
export { INNER_FOLDS, innerGroupsOf } from './fit/cross-fitted.ts';
export { premiumAttempt, type Attempt, type Dataset, type Outcome, type Row } from './fit/dataset.ts';
export { fileOf, fitPolicies, outOfFoldOutcomes, startingOn, type FittedFile } from './fit/file.ts';
export { replayPolicy, replayRows } from './fit/replay.ts';
export {
  COST_WEIGHTS,
  fitRouter,
  policiesOf,
  type Ablation,
  type FitOptions,
  type FittedRouter,
} from './fit/router.ts';
export { followedPlan } from './plan/describe.ts';
