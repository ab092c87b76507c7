import type { RunPolicy } from '@daa/router/runs';
import { replayRuns } from '@daa/router/runs/fit';
import { InputError, type RecordedTask } from '@daa/spec';
import { percentileInterval, resample, weightedSum, type Estimate } from '@daa/stats';
import { fingerprintOf } from '../dataset/conversations.ts';
import type { Summary } from '../evaluate/compare.ts';
import { behaviourOfRuns, prepareRuns, summaryOfRuns } from './dataset.ts';
import type { CheckFacts, RunBehaviour, RunDataOptions } from './dataset.ts';

export interface RunEvaluation extends Summary, RunBehaviour {
  tasks: number;
  skipped: number;
  /** Tasks that the policy was fitted to, on which it looks better than it is. */
  seenInTraining: number;
  check: CheckFacts;
  premium: Summary & { model: string };
  /** Its success less the premium model's. */
  accuracyGap: Estimate;
  /** The likeliest course of each task. */
  rows: { id: string; called: string[]; chosen: string | undefined }[];
}

/** Replays a run policy. The premium model, the check and the budget are those of its training, unless given. */
export function evaluateRunPolicy(
  recording: readonly RecordedTask[],
  { policy, seed = 1, ...given }: Partial<RunDataOptions> & { policy: RunPolicy; seed?: number },
): RunEvaluation {
  const { premium = policy.premium, checkMisses = policy.checkMisses, budgetUsd = policy.budgetUsd } = given;
  const { tasks, rows, groups, reference, skipped, check } = prepareRuns(recording, { premium, checkMisses });
  const absent = policy.ladder.find(({ model }) => !rows.some(({ trials }) => trials.has(model)));
  if (absent) throw new InputError(`The policy may try ${JSON.stringify(absent.model)}, which has no recorded runs.`);

  const outcomes = replayRuns({ ...policy, budgetUsd }, rows);
  const [own, baseline] = [summaryOfRuns(outcomes), summaryOfRuns(reference)];
  const gaps = groups.map((copies) =>
    copies.reduce((sum, row) => sum + outcomes[row]!.success - reference[row]!.success, 0),
  );
  const sizes = groups.map(({ length }) => length);
  const resampled = resample(groups.length, seed, (draws) => weightedSum(gaps, draws) / weightedSum(sizes, draws));
  const fittedTo = new Set(policy.fittedTo);
  return {
    ...own,
    tasks: tasks.length,
    skipped,
    seenInTraining: tasks.filter((task) => fittedTo.has(fingerprintOf(task))).length,
    check,
    premium: { model: premium, ...baseline },
    accuracyGap: { value: own.accuracy - baseline.accuracy, ...percentileInterval(resampled) },
    ...behaviourOfRuns(outcomes),
    rows: outcomes.map(({ likeliest: { called, chosen } }, row) => ({ id: tasks[row]!.id, called, chosen })),
  };
}
