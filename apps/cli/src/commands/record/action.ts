import { formatPercent, formatUsd } from '@daa/report';
import { DaaError, type RecordedQuestion } from '@daa/spec';
import {
  estimateRecording,
  planRecording,
  readTasks,
  record as recordPlan,
  totalEstimate,
  type RecordingPlan,
  type RecordResult,
} from '@daa/training';
import { loadConfig } from '../../config/load.ts';
import { checkOutputPath } from '../../output-path.ts';
import { note, print, table, withProgress } from '../../output.ts';
import { poolOf } from '../import/action.ts';
import { confirm, describePlan, mayProceed, whyStopped } from './consent.ts';
import type { RecordFlags } from './define.ts';

export async function record(tasksPath: string, flags: RecordFlags): Promise<void> {
  const tasks = await readTasks(tasksPath, { ...flags, pool: await poolOf(flags), onNote: note });
  // A recording may be completed in place. Any other task file fails to open as the recording.
  await checkOutputPath('--out', flags.out, [flags.config, 'answers' in tasks[0]! ? undefined : tasksPath]);
  const result = await recordTasks(tasks, flags);
  if (!result) return;

  const { questions, stoppedAt, ...totals } = result;
  const models = [...new Set(questions.flatMap(({ answers }) => Object.keys(answers)))].map((model) =>
    scoreOf(model, questions),
  );
  const gradedByAgreement = questions.filter((question) => question.gradedBy).length;
  print(flags, { out: flags.out, questions: questions.length, ...totals, gradedByAgreement, models }, () =>
    [
      table(
        ['Model', 'Answers', gradedByAgreement === questions.length ? 'Agreement' : 'Accuracy', 'Cost a question'],
        models.map((score) => [score.model, score.answers, formatPercent(score.accuracy), formatUsd(score.costUsd)]),
      ),
      `${questions.length} questions are in ${flags.out}. This run spent ${formatUsd(result.spentUsd)}.`,
      ...(gradedByAgreement > 0
        ? [`${gradedByAgreement} have no label, and are graded by agreement with the premium model.`]
        : []),
    ].join('\n'),
  );
  checkComplete(result);
}

/** Shows the plan, asks, and buys. Undefined after a dry run, or when the person said no. */
export async function recordTasks(
  tasks: RecordingPlan['tasks'],
  flags: RecordFlags,
): Promise<(RecordResult & { estimatedUsd: number }) | undefined> {
  const { out, samples, concurrency } = flags;
  const { options, grade } = await loadConfig(flags.config, { policy: false });
  const { premium, economy, judge, diversity, verifier } = options;
  const budgetUsd = flags.budget ?? options.budget?.totalUsd;
  const plan = await planRecording(tasks, { out, premium, economy, samples, maxOutputTokens: flags.maxTokens });

  const models = estimateRecording(plan);
  const { costUsd: estimatedUsd, lowUsd, highUsd } = totalEstimate(models);
  const firstRequest = plan.questions.find(({ slots }) => slots.some((slot) => !slot.answer))?.request;
  const description = describePlan(plan, models, { firstRequest, budgetUsd, paysForGrades: !!(judge ?? verifier) });
  if (flags.dryRun) {
    print(flags, { questions: tasks.length, estimatedUsd, lowUsd, highUsd, models, firstRequest }, () => description);
    return undefined;
  }
  note(description);
  if (estimatedUsd > 0 && !flags.yes && (await confirm('Start with a few questions?')) === false) {
    note('Nothing was spent.');
    return undefined;
  }

  const interrupt = new AbortController();
  const finish = (): void => {
    note('\nFinishing the calls in flight. Press Ctrl+C again to leave them.');
    interrupt.abort();
  };
  process.once('SIGINT', finish);
  const result = await withProgress('Recording', (onProgress, aside) =>
    recordPlan(plan, {
      ...{ budgetUsd, concurrency, diversity, judge, grade, verifier, onProgress },
      signal: interrupt.signal,
      proceed: (checkpoint) => aside(() => mayProceed(checkpoint, { ...flags, budget: budgetUsd })),
    }),
  ).finally(() => process.off('SIGINT', finish));
  for (const warning of warningsOf(result)) note(warning);
  return { ...result, estimatedUsd };
}

function warningsOf({ keptAs, cutOff, unreadable, gradingProblem, stoppedAt }: RecordResult): string[] {
  return [
    keptAs && `The recording as it was, with the answers that were replaced, is kept in ${keptAs}.`,
    cutOff > 0 && `${cutOff} answers were cut off. Run this again with a higher --max-tokens to buy just those again.`,
    unreadable > 0 &&
      `${unreadable} answers count as wrong because no final answer could be compared. Set "judge" or "extract", and run this again: answers are not bought twice.`,
    stoppedAt?.type !== 'grading' && gradingProblem,
  ].filter((warning) => typeof warning === 'string');
}

function scoreOf(
  model: string,
  questions: readonly RecordedQuestion[],
): { model: string; answers: number; accuracy: number; costUsd: number } {
  const answers = questions.flatMap((question) => question.answers[model] ?? []);
  const costUsd = answers.reduce((sum, answer) => sum + answer.costUsd, 0) / answers.length;
  const accuracy = answers.filter((answer) => answer.correct).length / answers.length;
  return { model, answers: answers.length, accuracy, costUsd };
}

/** Fails, with the reason, if a further run has answers to get. */
export function checkComplete({ missing, budgetReached, failures, stoppedAt }: RecordResult): void {
  if (missing === 0) return;
  const reasons = [
    `${missing} answers are missing.`,
    ...(stoppedAt ? [whyStopped(stoppedAt)] : []),
    ...(budgetReached ? ['The next call could have passed the budget: raise --budget, or lower --max-tokens.'] : []),
    ...failures.map(({ count, message }) => `${count} calls failed, the last with "${message}".`),
    'Run the command again to get the rest.',
  ];
  throw new DaaError('no-answer', reasons.join(' '));
}
