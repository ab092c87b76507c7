import { ladderPolicy, taskLengthOf } from '@daa/router/runs';
import { replayRuns, type RunOutcome, type TaskRow } from '@daa/router/runs/fit';
import { InputError, type RecordedTask } from '@daa/spec';
import { mean } from '@daa/stats';
import { groupQuestions } from '../dataset/conversations.ts';
import type { Summary } from '../evaluate/compare.ts';

export interface RunDataOptions {
  premium: string;
  /** The share of bad runs that a simulated check passes, where no verdict was recorded. The default, 1, is no check. */
  checkMisses?: number;
  /** For each task. An attempt that would pass it is cut off, and fails. */
  budgetUsd?: number;
}

/** Where the check's verdicts came from. Every result carries it. */
export interface CheckFacts {
  simulated: boolean;
  /** Left out when every verdict was recorded. */
  misses?: number;
  note: string;
}

export interface RunDataset {
  tasks: RecordedTask[];
  rows: TaskRow[];
  /** The rows of each task and its copies. */
  groups: number[][];
  /** The premium model alone, with no budget, on each row. */
  reference: RunOutcome[];
  /** Tasks that were left out because the premium model did not run them. */
  skipped: number;
  check: CheckFacts;
}

function checkFactsOf(tasks: readonly RecordedTask[], misses: number): CheckFacts {
  const runs = tasks.flatMap((task) => Object.values(task.runs).flat());
  const missing = runs.filter(({ passedCheck }) => passedCheck === undefined).length;
  if (missing === 0) {
    const isJudge = runs.every(({ passedCheck, success }) => passedCheck === success);
    const caveat = isJudge ? ' They equal the outcomes, so success means no more than passing that check.' : '';
    return { simulated: false, note: `The check's verdicts were recorded.${caveat}` };
  }
  const where = missing < runs.length ? ` on the ${missing} of ${runs.length} runs that have no recorded verdict` : '';
  const bad = { 0: 'no bad run', 1: 'every bad run too, which is the same as no check' }[misses];
  const passes = bad ?? `${Number((100 * misses).toPrecision(3))}% of bad runs, each independently`;
  const note = `The check is simulated${where}: it costs nothing, and passes every good run and ${passes}.`;
  return { simulated: true, misses, note };
}

function groupsOf(tasks: readonly RecordedTask[]): number[][] {
  const unnamed = [...tasks.keys()].filter((row) => tasks[row]!.group === undefined);
  const named = Map.groupBy(tasks.keys(), (row) => tasks[row]!.group);
  named.delete(undefined);
  const copies = groupQuestions(pick(tasks, unnamed)).conversations;
  return [...named.values(), ...copies.map((steps) => steps.flat().map((place) => unnamed[place]!))];
}

export function prepareRuns(all: readonly RecordedTask[], { premium, checkMisses = 1 }: RunDataOptions): RunDataset {
  if (!(checkMisses >= 0 && checkMisses <= 1))
    throw new InputError(`checkMisses: expected a share from 0 to 1, but got ${checkMisses}`);
  const tasks = all.filter(({ runs }) => Object.hasOwn(runs, premium) && runs[premium]!.length > 0);
  const name = JSON.stringify(premium);
  if (tasks.length === 0) {
    const known = [...new Set(all.flatMap(({ runs }) => Object.keys(runs)))].map((model) => JSON.stringify(model));
    throw new InputError(
      `The recording has no runs of the premium model ${name}. Its models are: ${known.join(', ')}.`,
    );
  }

  const groups = groupsOf(tasks);
  const groupOf = new Map(groups.flatMap((members, group) => members.map((row) => [row, group] as const)));
  const rows = tasks.map(({ messages, runs }, row): TaskRow => {
    const trials = Object.entries(runs).map(([model, own]) => {
      const read = own.map(({ success, passedCheck, costUsd, latencyMs, steps }) => {
        const passChance = Number(passedCheck ?? (success ? 1 : checkMisses));
        return { success, costUsd, latencyMs, steps: steps?.length, passChance };
      });
      return [model, read] as const;
    });
    return { taskLength: taskLengthOf(messages), group: groupOf.get(row)!, trials: new Map(trials) };
  });

  const reference = replayRuns(ladderPolicy([{ model: premium }], premium), rows);
  const { accuracy, costUsd } = summaryOfRuns(reference);
  if (accuracy === 0)
    throw new InputError(`Every run of the premium model ${name} failed. Check how "success" was decided.`);
  if (costUsd === 0) throw new InputError(`Every run of the premium model ${name} is free, so nothing can be saved.`);
  const skipped = all.length - tasks.length;
  return { tasks, rows, groups, reference, skipped, check: checkFactsOf(tasks, checkMisses) };
}

export function summaryOfRuns(outcomes: readonly RunOutcome[]): Summary {
  const latencyMs = mean(outcomes.map((outcome) => outcome.latencyMs ?? NaN));
  return {
    accuracy: mean(outcomes.map(({ success }) => success)),
    costUsd: mean(outcomes.map(({ costUsd }) => costUsd)),
    ...(!Number.isNaN(latencyMs) && { latencyMs }),
  };
}

/** What a policy did, as means for each task. */
export interface RunBehaviour {
  attempts: { model: string; perTask: number }[];
  gaveUp: number;
  falsePass: number;
}

export function behaviourOfRuns(outcomes: readonly RunOutcome[]): RunBehaviour {
  const models = new Set(outcomes.flatMap(({ attempts }) => [...attempts.keys()]));
  return {
    attempts: [...models]
      .map((model) => ({ model, perTask: mean(outcomes.map(({ attempts }) => attempts.get(model) ?? 0)) }))
      .sort((first, second) => second.perTask - first.perTask),
    gaveUp: mean(outcomes.map(({ gaveUp }) => gaveUp)),
    falsePass: mean(outcomes.map(({ falsePass }) => falsePass)),
  };
}

export function pick<Item>(items: readonly Item[], places: readonly number[]): Item[] {
  return places.map((place) => items[place]!);
}
