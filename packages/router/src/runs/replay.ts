import { runDecider } from './decide.ts';
import type { RunPolicy } from './policy-file.ts';
import { spentUsd, triesOf, type RunState, type SeenAttempt } from './state.ts';

export interface Trial {
  success: boolean;
  costUsd: number;
  /** 0 or 1 where the check's verdict was recorded, and a chance where it is simulated. */
  passChance: number;
  steps?: number;
  latencyMs?: number;
}

/** A recorded task as fitting and replay read it. */
export interface TaskRow {
  taskLength: number;
  /** Equal for copies of a task, which always share a fold. */
  group: number;
  trials: ReadonlyMap<string, readonly Trial[]>;
}

/** Means over a task's trials and over the verdicts of a simulated check. */
export interface RunOutcome {
  success: number;
  costUsd: number;
  latencyMs?: number;
  /** The chance that it ends with no pass. */
  gaveUp: number;
  /** The chance that it ends on a pass that is bad. */
  falsePass: number;
  /** By model. */
  attempts: Map<string, number>;
  /** The likeliest course of the run. `chosen` is undefined when nothing passed. */
  likeliest: { chance: number; called: string[]; chosen?: string };
}

/** More orders of the trials would sharpen a mean by little. */
const MAX_ROTATIONS = 4;

/** The trial that a model's next attempt replays. A trial that costs more than is left is cut off there, and fails. */
export function nextTrial(row: TaskRow, model: string, rotation: number, state: RunState): Trial {
  const trials = row.trials.get(model)!;
  const trial = trials[(rotation + triesOf(model, state.attempts)) % trials.length]!;
  const leftUsd = (state.budgetUsd ?? Infinity) - spentUsd(state.attempts);
  return trial.costUsd <= leftUsd ? trial : { ...trial, success: false, passChance: 0, costUsd: leftUsd };
}

export function firstState({ taskLength, trials }: TaskRow, budgetUsd: number | undefined, lot: number): RunState {
  const canTry = (model: string, tries: number): boolean => tries < (trials.get(model)?.length ?? 0);
  return { taskLength, attempts: [], budgetUsd, lot, canTry };
}

export function withAttempt(state: RunState, model: string, { costUsd, steps }: Trial, passed: boolean): RunState {
  const attempt: SeenAttempt = { model, passed, costUsd, steps };
  return { ...state, attempts: [...state.attempts, attempt] };
}

/** Follows the policy down every branch of the check's verdicts, so that a simulated check adds no noise. */
export function replayRuns(policy: RunPolicy, rows: readonly TaskRow[]): RunOutcome[] {
  const decide = runDecider(policy);
  const { premiumShare = 0, budgetUsd } = policy;
  const models = [...policy.ladder.map(({ model }) => model), ...(premiumShare > 0 ? [policy.premium] : [])];
  return rows.map((row) => {
    const sums = { success: 0, costUsd: 0, latencyMs: 0, gaveUp: 0, falsePass: 0, attempts: new Map<string, number>() };
    let likeliest: RunOutcome['likeliest'] = { chance: 0, called: [] };
    function follow(state: RunState, played: readonly Trial[], rotation: number, chance: number): void {
      if (chance === 0) return;
      const decision = decide(state);
      if (decision.action === 'attempt') {
        const { model } = decision;
        const trial = nextTrial(row, model, rotation, state);
        sums.costUsd += chance * trial.costUsd;
        sums.latencyMs += chance * (trial.latencyMs ?? NaN);
        sums.attempts.set(model, (sums.attempts.get(model) ?? 0) + chance);
        follow(withAttempt(state, model, trial, true), [...played, trial], rotation, chance * trial.passChance);
        follow(withAttempt(state, model, trial, false), [...played, trial], rotation, chance * (1 - trial.passChance));
        return;
      }
      // With no pass, the caller is handed the last attempt.
      const { success = false } = played.at(decision.action === 'accept' ? decision.attempt : -1) ?? {};
      if (success) sums.success += chance;
      if (decision.action === 'give-up') sums.gaveUp += chance;
      else if (!success) sums.falsePass += chance;
      if (chance <= likeliest.chance) return;
      const called = state.attempts.map(({ model }) => model);
      likeliest = { chance, called, chosen: decision.action === 'accept' ? called[decision.attempt] : undefined };
    }

    const mostTrials = Math.max(1, ...models.map((model) => row.trials.get(model)?.length ?? 0));
    const rotations = Math.min(mostTrials, MAX_ROTATIONS);
    for (let rotation = 0; rotation < rotations; rotation++) {
      follow(firstState(row, budgetUsd, 0), [], rotation, premiumShare / rotations);
      follow(firstState(row, budgetUsd, 1), [], rotation, (1 - premiumShare) / rotations);
    }
    return { ...sums, likeliest, latencyMs: Number.isNaN(sums.latencyMs) ? undefined : sums.latencyMs };
  });
}
