import { mean } from '@daa/stats';
import { fitFamiliarity } from '../familiarity/fit.ts';
import { POLICY_FORMAT, type LearnedPolicyFile, type PolicyEstimate, type StoredSetting } from '../file/policy-file.ts';
import { followedPlan } from '../plan/describe.ts';
import { premiumAttempt, type Dataset, type Outcome } from './dataset.ts';
import { replayRows } from './replay.ts';
import { fitRouter, policiesOf, type FitOptions, type FittedRouter } from './router.ts';

/** A policy file, with the plan and the estimate of the setting that it starts on. */
export type FittedFile = LearnedPolicyFile & StoredSetting;

/** For each plan, its outcome on every training row, replayed with predictors that were fitted without that row. */
export function outOfFoldOutcomes(dataset: Dataset, { router, plans, folds }: FittedRouter): Promise<Outcome[][]> {
  const policies = folds.map(({ predictors, plans }) => policiesOf({ router: { ...router, predictors }, plans }));
  return dataset.replay.settle(() =>
    plans.map((_, plan) => folds.flatMap(({ rows }, fold) => replayRows(dataset, policies[fold]![plan]!, rows))),
  );
}

/** The file of a fitted router. It starts on the premium model alone. */
export async function fileOf(dataset: Dataset, fitted: FittedRouter): Promise<LearnedPolicyFile> {
  const { router, plans, folds } = fitted;
  const rows = folds.flatMap((fold) => fold.rows.map((row) => dataset.rows[row]!));
  const premium = rows.map(premiumAttempt);
  const reference = {
    accuracy: mean(premium.map(({ correct }) => Number(correct))),
    costUsd: mean(premium.map(({ costUsd }) => costUsd)),
  };

  function estimateOf(outcomes: readonly Outcome[]): PolicyEstimate {
    const meanOf = (measure: (outcome: Outcome, row: number) => number | boolean): number =>
      mean(outcomes.map((outcome, row) => Number(measure(outcome, row))));
    return {
      questions: rows.length,
      accuracy: meanOf(({ correct }) => correct),
      costUsd: meanOf(({ costUsd }) => costUsd),
      premium: reference,
      lost: meanOf(({ correct }, row) => !correct && premium[row]!.correct),
      won: meanOf(({ correct }, row) => correct && !premium[row]!.correct),
      calls: router.team.map((model) => ({
        model,
        perQuestion: meanOf(({ asked }) => asked.filter(({ candidate }) => candidate.model === model).length),
      })),
    };
  }
  const estimates = (await outOfFoldOutcomes(dataset, fitted)).map(estimateOf);
  return {
    ...POLICY_FORMAT,
    kind: 'learned',
    ...router,
    settings: plans.map((plan, place) => ({ plan, estimate: estimates[place]! })),
    start: null,
    familiarity: fitFamiliarity(rows),
  };
}

export function startingOn(file: LearnedPolicyFile, start: number): FittedFile {
  const setting = file.settings[start]!;
  return { ...file, ...setting, start, note: followedPlan(file, setting.plan) };
}

/** Fits a ladder to the given rows, and returns its file once for each cost weight, starting on that weight's setting. */
export async function fitPolicies(
  dataset: Dataset,
  rows: readonly number[],
  options: FitOptions,
): Promise<FittedFile[]> {
  const file = await fileOf(dataset, await fitRouter(dataset, rows, options));
  return file.settings.map((_, start) => startingOn(file, start));
}
