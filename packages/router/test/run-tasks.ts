import { simulatedTasks } from '@daa/test-support/runs';
import type { TaskRow, Trial } from '../src/runs/fit.ts';

export const trial = (success: boolean, costUsd: number, misses = 0): Trial => ({
  success,
  costUsd,
  passChance: success ? 1 : misses,
});

export const rowOf = (trials: Record<string, Trial[]>, group = 0): TaskRow => ({
  taskLength: 100,
  group,
  trials: new Map(Object.entries(trials)),
});

export const simulatedRows = (count: number, seed: number, misses = 0): TaskRow[] =>
  simulatedTasks(count, seed).map(({ runs }, group) => {
    const trials = Object.entries(runs).map(([model, [run]]) => [model, [trial(run!.success, run!.costUsd, misses)]]);
    return rowOf(Object.fromEntries(trials), group);
  });
