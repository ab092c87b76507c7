import { createInterface } from 'node:readline/promises';
import { formatPercent, formatUsd } from '@daa/report';
import type { RecordedQuestion } from '@daa/spec';
import {
  estimateRecording,
  planRecording,
  readTasks,
  record as recordPlan,
  type ModelEstimate,
  type RecordResult,
} from '@daa/training';
import { loadConfig } from '../../config/load.ts';
import { checkOutputPath } from '../../output-path.ts';
import { note, print, table, withProgress } from '../../output.ts';
import type { RecordFlags } from './define.ts';

export async function record(tasksPath: string, flags: RecordFlags): Promise<void> {
  const { out, samples, concurrency } = flags;
  await checkOutputPath('--out', out, [tasksPath, flags.config]);
  const tasks = await readTasks(tasksPath);
  const { options, grade } = await loadConfig(flags.config, { policy: false });
  const { premium, economy, judge, diversity } = options;
  const budgetUsd = flags.budget ?? options.budget?.totalUsd;
  const plan = await planRecording(tasks, { out, premium, economy, samples, maxOutputTokens: flags.maxTokens });

  const models = estimateRecording(plan);
  const estimatedUsd = models.reduce((sum, model) => sum + model.costUsd, 0);
  const estimate = [
    estimateTable(models),
    `${tasks.length} questions. Estimated cost: ${formatUsd(estimatedUsd)}${judge ? ", and the judge's calls" : ''}.`,
    ...(budgetUsd === undefined
      ? []
      : [`Budget: ${formatUsd(budgetUsd)}, of which ${formatUsd(plan.spentUsd)} is spent.`]),
  ].join('\n');
  if (flags.dryRun) return print(flags, { questions: tasks.length, estimatedUsd, models }, () => estimate);
  note(estimate);
  if (estimatedUsd > 0 && !flags.yes && !(await confirmed())) return note('Nothing was spent.');

  const interrupt = new AbortController();
  process.once('SIGINT', () => {
    note('\nFinishing the calls in flight. Press Ctrl+C again to leave them.');
    interrupt.abort();
  });
  const result = await withProgress('Recording', (onProgress) =>
    recordPlan(plan, { budgetUsd, concurrency, diversity, judge, grade, signal: interrupt.signal, onProgress }),
  );
  const { questions, ...totals } = result;
  const scores = models.map(({ model }) => scoreOf(model, questions));
  const byAgreement = questions.filter((question) => question.gradedBy).length;
  print(
    flags,
    { out, questions: questions.length, ...totals, estimatedUsd, gradedByAgreement: byAgreement, models: scores },
    () =>
      [
        table(
          ['Model', 'Answers', byAgreement === questions.length ? 'Agreement' : 'Accuracy', 'Cost a question'],
          scores.map((score) => [score.model, score.answers, formatPercent(score.accuracy), formatUsd(score.costUsd)]),
        ),
        `${questions.length} questions are in ${out}. This run spent ${formatUsd(result.spentUsd)}.`,
        ...(byAgreement > 0 ? [`${byAgreement} have no label, and are graded by agreement with ${premium.name}.`] : []),
        ...(result.unreadable > 0
          ? [
              `${result.unreadable} answers count as wrong because no final answer could be compared. Set "judge" or "extract", and run this again: answers are not bought twice.`,
            ]
          : []),
      ].join('\n'),
  );
  if (result.missing > 0) throw new Error(whyIncomplete(result));
}

function estimateTable(models: readonly ModelEstimate[]): string {
  return table(
    ['Model', 'Calls', 'Already paid', 'Tokens an answer', 'Estimate'],
    models.map(({ model, calls, reused, outputTokens, costUsd }) => [
      model,
      calls,
      reused,
      `~${outputTokens}`,
      formatUsd(costUsd),
    ]),
  );
}

// A script has nobody to ask, and has its budget.
async function confirmed(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await terminal.question('Go ahead? [y/N] ').finally(() => terminal.close());
  return /^y/i.test(reply.trim());
}

function scoreOf(
  model: string,
  questions: readonly RecordedQuestion[],
): { model: string; answers: number; accuracy: number; costUsd: number | undefined } {
  const answers = questions.flatMap((question) => question.answers[model] ?? []);
  const totalUsd = answers.reduce((sum, answer) => sum + answer.costUsd, 0);
  const accuracy = answers.filter((answer) => answer.correct).length / answers.length;
  return {
    model,
    answers: answers.length,
    accuracy,
    costUsd: answers.length > 0 ? totalUsd / answers.length : undefined,
  };
}

function whyIncomplete({ missing, budgetReached, failures }: RecordResult): string {
  return [
    `${missing} answers are missing.`,
    ...(budgetReached ? ['The next call could have passed the budget: raise --budget, or lower --max-tokens.'] : []),
    ...failures.map(({ count, message }) => `${count} calls failed, the last with "${message}".`),
    'Run the command again to get the rest.',
  ].join(' ');
}
