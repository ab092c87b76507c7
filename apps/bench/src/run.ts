import { join } from 'node:path';
import { createArbitrator, createDiversity } from '@daa/core';
import { withLock, writeAtomically, writeJsonLines } from '@daa/io';
import { createRandom, InputError, type Ask, type Model, type Task } from '@daa/spec';
import { playEpisode, type Stage } from './episode.ts';
import { BenchLog, logPath, type Entry, type Header } from './log.ts';
import { ARM_KINDS, armsOf, type Arm, type ArmKind, type BenchOptions } from './options.ts';
import { renderReport } from './report.ts';
import { recordedRuns } from './run-recording.ts';
import { Spending } from './spending.ts';
import { summarise, type BenchSummary, type Scope } from './summary.ts';
import { work } from './work.ts';

const MAX_STEPS = 30;

export type RescoreOptions = Pick<
  BenchOptions,
  'out' | 'judge' | 'concurrency' | 'budgetUsd' | 'maxOutputTokens' | 'onProgress'
>;

/** Plays a task's cases on every arm, and writes the log, the summary and the report into `out`. */
export function runBench(task: Task, options: BenchOptions): Promise<BenchSummary> {
  return withLock(logPath(options.out), () => play(task, options));
}

async function play(task: Task, options: BenchOptions): Promise<BenchSummary> {
  const { premium, economy = [], budget: { totalUsd, ...stepBudgets } = {} } = options.arbitrator;
  const {
    judge = options.arbitrator.judge ?? premium,
    maxSteps = task.maxSteps ?? MAX_STEPS,
    maxOutputTokens,
  } = options;
  const arms = armsOf(options);
  if (arms.length === 0) throw new InputError('arms: there is nothing to run; the configuration has no economy model');
  if (arms.some(({ kind }) => kind === 'recording')) checkRecordable(task, [premium, ...economy]);

  const arbitratorOptions = {
    ...options.arbitrator,
    budget: stepBudgets,
    diversity: options.arbitrator.diversity ?? createDiversity(),
    irreversibleTools: [...(options.arbitrator.irreversibleTools ?? []), ...(task.irreversibleTools ?? [])],
  };
  // An arm is one fixed setting, so that its score does not depend on the order of the tasks or on a lot.
  const arbitrator = createArbitrator({ ...arbitratorOptions, audit: { sampleRate: 0 } });
  const log = await BenchLog.open(options.out, {
    benchmark: task.name,
    settings: { ...task.settings },
    setup: setupOf(options, maxSteps),
  });
  const spending = new Spending(log, options.budgetUsd ?? totalUsd, [premium, ...economy, judge]);
  const stage: Stage = {
    task,
    arbitrator,
    options: arbitratorOptions,
    spending,
    judge: spending.judgeBy(judge, maxOutputTokens),
    maxSteps,
    maxOutputTokens,
  };

  async function playAndScore(arm: Arm, id: string): Promise<void> {
    if (!log.get(arm.name, id)) {
      const episode = await playEpisode(stage, arm, id);
      if (spending.exhausted) return;
      log.add(episode);
    }
    const entry = log.get(arm.name, id)!;
    if (!entry.score) await score(task, log, entry, stage.judge, options.out);
  }

  const { shuffleSeed, limit } = options;
  const ids = (shuffleSeed === undefined ? task.ids : createRandom(shuffleSeed).shuffle([...task.ids])).slice(0, limit);
  // Case by case, so that a run which stops early has results to pair.
  const jobs = ids.flatMap((id) => arms.map((arm) => ({ arm: arm.name, run: () => playAndScore(arm, id) })));
  const stopped = await work(jobs, spending, options);
  return publish(task, log, { arms: arms.map(({ name }) => name), ids, stopped }, options.out);
}

/** Scores every logged episode again. Only the judge is called, and only where the task needs one. */
export function rescoreBench(task: Task, options: RescoreOptions): Promise<BenchSummary> {
  return withLock(logPath(options.out), () => rescore(task, options));
}

async function rescore(task: Task, options: RescoreOptions): Promise<BenchSummary> {
  const log = await BenchLog.read(options.out);
  log.checkMatches({ benchmark: task.name, settings: { ...task.settings } });
  const spending = new Spending(log, options.budgetUsd, options.judge ? [options.judge] : []);
  const judge: Ask = options.judge
    ? spending.judgeBy(options.judge, options.maxOutputTokens)
    : () => Promise.reject(new InputError(`${task.name} needs a judge model to score these answers`));
  const entries = [...log.entries.values()].flatMap((byId) => [...byId.values()]);
  const jobs = entries.map((entry) => ({ arm: entry.arm, run: () => score(task, log, entry, judge, options.out) }));
  // An episode that is not reached must not pass off its old score as a new one.
  for (const entry of entries) delete entry.score;
  const stopped = await work(jobs, spending, options);
  const logged = new Set(entries.map(({ id }) => id));
  const order = (arm: string): number => ARM_KINDS.indexOf(arm.split(':')[0] as ArmKind);
  const arms = [...log.entries.keys()].sort().sort((first, second) => order(first) - order(second));
  return publish(task, log, { arms, ids: task.ids.filter((id) => logged.has(id)), stopped }, options.out);
}

function checkRecordable(task: Task, models: readonly Model[]): void {
  if (task.confidential)
    throw new InputError(`${task.name}: its questions must not be written to a file, so it cannot be recorded`);
  const unpriced = models.find((model) => !model.price);
  if (unpriced)
    throw new InputError(
      `${unpriced.name} has no price, and a recording needs the cost of each answer. Give it a price.`,
    );
}

function setupOf({ arbitrator, policyId, maxOutputTokens }: BenchOptions, maxSteps: number): Header['setup'] {
  const { premium, economy = [], policy, verifier, doubtThreshold } = arbitrator;
  const describe = ({ name, provider, modelId }: Model): string => `${name} (${provider}: ${modelId})`;
  return {
    premium: describe(premium),
    economy: economy.map(describe).join(', ') || 'none',
    policy: policyId ?? policy?.name ?? 'default',
    maxSteps,
    ...(maxOutputTokens && { maxOutputTokens }),
    ...(verifier && { verifier: verifier.name }),
    ...(doubtThreshold !== undefined && { doubtThreshold: String(doubtThreshold) }),
  };
}

async function score(
  task: Task,
  log: BenchLog,
  { arm, id, outcome, error }: Entry,
  judge: Ask,
  out: string,
): Promise<void> {
  const { correct, metrics = {} } = await task.score(id, outcome, { judge, brokeOff: error !== undefined });
  if (typeof correct !== 'boolean' || !Object.values(metrics).every(Number.isFinite))
    throw new InputError(`${task.name}: the score of ${id} needs a "correct" of true or false, and finite metrics`);
  if (task.runFile) {
    const path = join(out, 'runs', encodeURIComponent(arm.replace(':', '-')), `${encodeURIComponent(id)}.json`);
    await writeAtomically(path, JSON.stringify(task.runFile(id, outcome), null, 2));
  }
  log.add({ type: 'score', arm, id, correct, metrics });
}

async function publish(task: Task, log: BenchLog, scope: Scope, out: string): Promise<BenchSummary> {
  const summary = summarise(task, log, scope);
  await writeAtomically(join(out, 'summary.json'), `${JSON.stringify({ version: 1, ...summary }, null, 2)}\n`);
  await writeAtomically(join(out, 'report.html'), await renderReport(summary, log));
  const runs = await recordedRuns(task, log);
  if (runs.length > 0) await writeJsonLines(join(out, 'runs.jsonl'), runs);
  return summary;
}
