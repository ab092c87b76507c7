import { DaaError, type Score, type Task } from '@daa/spec';
import { clopperPearson, mcNemar, pairedBootstrap, type Estimate, type Interval } from '@daa/training';
import { addCosts, type BenchLog, type Entry, type Header } from './log.ts';

/** The first arm against another, on the same cases. */
export interface Comparison {
  /** The first arm's accuracy less the other's, with a 95% paired bootstrap interval. */
  accuracyGap: Estimate;
  /** McNemar's exact test. */
  pValue: number;
  /** The share of the other arm's cost that the first arm saves. */
  saving: number | undefined;
}

export interface ArmSummary {
  name: string;
  accuracy: number;
  /** Exact, at 95%. */
  interval: Interval;
  /** The mean for a case, over every call but the judge's. */
  costUsd: number | undefined;
  steps: number;
  longestRun: number;
  /** Episodes that a model's failure or the step limit ended. */
  brokeOff: number;
  /** Why the first of them did. */
  firstError?: string;
  /** Totals by model. */
  calls: Record<string, number>;
  /** How many steps had a decision for each reason. */
  reasons: Record<string, number>;
  /** The task's own measures. */
  metrics: Record<string, number>;
  comparison?: Comparison;
}

export interface BenchSummary extends Header {
  /** The cases that every arm finished. All figures are over these. */
  tasks: number;
  /** Of the first arm. */
  accuracy: number;
  costUsd: number | undefined;
  arms: ArmSummary[];
  notes: string[];
  unfinished: number;
  /** Why cases are unfinished. */
  stopped?: string;
  /** All that the run has cost: every arm, the judge, and episodes that were cut short. */
  spentUsd: number | undefined;
  judgeUsd: number | undefined;
}

export interface Scope {
  arms: readonly string[];
  ids: readonly string[];
  stopped: string | undefined;
}

type Scored = Entry & { score: Score };

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const mean = (values: readonly number[]): number => sum(values) / values.length;

function combine(records: readonly (Record<string, number> | undefined)[], reduce: typeof sum): Record<string, number> {
  const byKey = Map.groupBy(
    records.flatMap((record) => Object.entries(record ?? {})),
    ([key]) => key,
  );
  return Object.fromEntries(
    [...byKey.keys()].sort().map((key) => [key, reduce(byKey.get(key)!.map(([, value]) => value))]),
  );
}

function summariseArm(task: Task, name: string, entries: readonly Scored[]): ArmSummary {
  const scores = entries.map((entry) => entry.score);
  const correct = scores.filter((score) => score.correct).length;
  const totalUsd = entries.map((entry) => entry.costUsd).reduce(addCosts, 0);
  return {
    name,
    accuracy: correct / entries.length,
    interval: clopperPearson(correct, entries.length),
    costUsd: totalUsd === undefined ? undefined : totalUsd / entries.length,
    steps: mean(entries.map((entry) => entry.steps)),
    longestRun: entries.reduce((longest, entry) => Math.max(longest, entry.steps), 0),
    brokeOff: entries.filter((entry) => entry.error !== undefined).length,
    firstError: entries.find((entry) => entry.error !== undefined)?.error,
    calls: combine(
      entries.map((entry) => entry.calls),
      sum,
    ),
    reasons: combine(
      entries.map((entry) => entry.reasons),
      sum,
    ),
    metrics: {
      ...combine(
        scores.map((score) => score.metrics),
        mean,
      ),
      ...task.aggregate?.(scores),
    },
  };
}

export function summarise(task: Task, log: BenchLog, { arms: names, ids, stopped }: Scope): BenchSummary {
  const finished = ids.filter((id) => names.every((name) => log.get(name, id)?.score));
  if (finished.length === 0)
    throw new DaaError('no-answer', `No task was finished: ${stopped ?? `${log.path} holds none`}`);
  const entries = names.map((name) => finished.map((id) => log.get(name, id) as Scored));
  const labels = entries.map((list) => list.map((entry) => entry.score.correct));
  const arms = names.map((name, index) => summariseArm(task, name, entries[index]!));
  const { accuracy, costUsd } = arms[0]!;
  for (const [index, arm] of arms.entries()) {
    if (index === 0) continue;
    arm.comparison = {
      accuracyGap: pairedBootstrap(labels[0]!, labels[index]!),
      pValue: mcNemar(labels[0]!, labels[index]!),
      saving: costUsd !== undefined && arm.costUsd ? 1 - costUsd / arm.costUsd : undefined,
    };
  }

  const { benchmark, settings, setup } = log.header;
  const { standIns } = task;
  const models = `${setup.premium} ${setup.economy}`;
  const usesStandIns = standIns && [standIns.economy, standIns.premium].some(({ modelId }) => models.includes(modelId));
  return {
    benchmark,
    settings,
    setup,
    tasks: finished.length,
    accuracy,
    costUsd,
    arms,
    notes: [...(usesStandIns ? [standIns.note] : []), ...(task.notes ?? [])],
    unfinished: ids.length - finished.length,
    stopped,
    spentUsd: addCosts(log.spentUsd.agent, log.spentUsd.judge),
    judgeUsd: log.spentUsd.judge,
  };
}
