import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import {
  loadTask,
  recordedSteps,
  rescoreBench,
  runBench,
  summaryNotes,
  summaryTables,
  type BenchSummary,
} from '@daa/bench';
import { benchmarks } from '@daa/benchmarks';
import { writeRecording } from '@daa/spec/files';
import { InputError, type Task } from '@daa/spec';
import { loadConfig } from '../../config/load.ts';
import { dataFolder } from '../../data/locate.ts';
import { note, print, table, withProgress, type OnProgress } from '../../output.ts';
import type { BenchFlags } from './define.ts';
import { poolFor } from './pool.ts';

/** The accuracy on whole tasks that a trained policy may lose, unless the task says otherwise. */
const MAX_LOSS = 0.02;

export async function bench(name: string, flags: BenchFlags): Promise<void> {
  if (flags.rescore && !flags.out) throw new InputError('--rescore needs --out, the folder of the run');
  const { split, mode, record } = flags;
  const options = { ...flags.set, ...(split && { split }), ...(mode && { mode }) };
  const task = await loadTask(name, { folder: folderFor(name, flags), options });
  const out = flags.out ?? join('daa-runs', `${parse(name).name}-${new Date().toISOString().replace(/[:.]/g, '-')}`);
  const summary = await (flags.rescore ? rescore : run)(task, out, flags);

  const report = join(out, 'report.html');
  print(flags, { ...summary, out, report, ...(record && { recording: record }) }, () =>
    [
      `${summary.benchmark}: ${summary.tasks} tasks`,
      ...summaryTables(summary).map(({ head, rows }) => table(head, rows)),
      ...summaryNotes(summary),
      `The report is ${report}.`,
    ].join('\n'),
  );
  if (summary.unfinished > 0)
    throw new Error(`${summary.unfinished} tasks are unfinished. To go on, run the command again with --out ${out}`);
}

function folderFor(name: string, { data }: BenchFlags): string {
  const builtIn = name.toLowerCase();
  if (!benchmarks.has(builtIn)) return data ?? '.';
  const folder = data ?? dataFolder(builtIn);
  if (!existsSync(folder))
    throw new InputError(`${folder}: no such folder; run \`daa data get ${builtIn}\`, or pass a copy with --data`);
  return folder;
}

async function run(task: Task, out: string, flags: BenchFlags): Promise<BenchSummary> {
  const { limit, concurrency, maxSteps, record } = flags;
  const pool = await poolFor(task, flags);
  if (!flags.out) note(`Logging to ${out}. If the run stops, pass that folder as --out to resume it.`);
  const play = (onProgress?: OnProgress): Promise<BenchSummary> =>
    runBench(task, {
      ...pool,
      out,
      arms: record ? ['recording'] : flags.arms,
      limit,
      shuffleSeed: flags.shuffle ? flags.seed : undefined,
      concurrency,
      budgetUsd: flags.budget,
      maxSteps,
      maxOutputTokens: flags.maxTokens,
      onProgress,
    });
  // A progress bar would draw over a question.
  const summary = await (flags.interactive ? play() : withProgress(task.name, play));
  if (record) {
    const steps = await recordedSteps(out);
    await writeRecording(record, steps);
    // A policy is certified step by step, and one wrong step can lose a task.
    const maxLoss = (100 * (task.maxLoss ?? MAX_LOSS)) / Math.max(1, summary.arms[0]!.steps);
    const command = `daa train ${record} --premium ${pool.arbitrator.premium.name} --out policy.json`;
    note(`Wrote ${steps.length} steps. To learn from them: ${command} --max-loss ${maxLoss.toPrecision(2)}`);
  }
  return summary;
}

async function rescore(task: Task, out: string, flags: BenchFlags): Promise<BenchSummary> {
  const config = existsSync(flags.config) ? await loadConfig(flags.config, { policy: false }) : undefined;
  const { judge = config?.options.premium, budget } = config?.options ?? {};
  const { concurrency, maxTokens: maxOutputTokens, budget: budgetUsd = budget?.totalUsd } = flags;
  return withProgress('Scoring', (onProgress) =>
    rescoreBench(task, { out, judge, concurrency, budgetUsd, maxOutputTokens, onProgress }),
  );
}
