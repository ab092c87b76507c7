import type { ReadSample, Replayed } from '@daa/engine/replay';
import type { Policy } from '@daa/spec';
import type { PolicyFile } from '../file/policy-file.ts';
import { policyFrom } from '../serve/policy.ts';
import type { Attempt, Dataset, Outcome, Row } from './dataset.ts';

function outcomeOf({ models }: Dataset, row: Row, { chosen, calls, costUsd, asked }: Replayed): Outcome {
  const attemptOf = ({ model, answer }: ReadSample): Attempt =>
    row.attempts[models.indexOf(model)]!.find(({ candidate }) => candidate.answer === answer)!;
  const served = chosen && attemptOf(chosen);
  const latencyMs = calls.reduce((sum, call) => sum + (call.latencyMs ?? NaN), 0);
  return {
    correct: served?.correct ?? false,
    costUsd,
    latencyMs: Number.isNaN(latencyMs) ? undefined : latencyMs,
    called: calls.map(({ model }) => model),
    chosen: chosen?.model ?? '',
    agreesWithPremium: served?.agreesWithPremium ?? false,
    calls,
    asked: asked.map(attemptOf),
  };
}

/**
 * What the engine would have done on the given rows. The steps of a run are played in order, so that its reviews are
 * paid for. With a judge or a live verifier, call it within `dataset.replay.settle`.
 */
export function replayRows(dataset: Dataset, policy: Policy, indices: readonly number[]): Outcome[] {
  const rows = indices.map((index) => dataset.rows[index]!);
  const outcomes = new Map<Row, Outcome>();
  for (const steps of Map.groupBy(new Set(rows), ({ run }) => run).values()) {
    steps.sort((first, second) => first.step - second.step);
    const replayed = dataset.replay.conversation(
      steps.map(({ recorded }) => recorded),
      policy,
    );
    steps.forEach((row, step) => outcomes.set(row, outcomeOf(dataset, row, replayed[step]!)));
  }
  return rows.map((row) => outcomes.get(row)!);
}

/** Replays the setting that a policy file starts on. */
export function replayPolicy(dataset: Dataset, file: PolicyFile, rows: readonly number[]): Outcome[] {
  return replayRows(dataset, policyFrom(file), rows);
}
