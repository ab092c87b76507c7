import { basename } from 'node:path';
import { loadRunPolicy } from '@daa/core';
import { InputError } from '@daa/spec';
import { readRunRecording } from '@daa/spec/files';
import { attemptsTable, crossValidateRuns, endingsOf, evaluateRunPolicy, methodsTable } from '@daa/training';
import { runCaveatsOf, runComparisonPage, runPolicyPage, runVerdictOf, summaryTable } from '@daa/training';
import { loadParts } from '../../config/parts.ts';
import { print, table, withProgress } from '../../output.ts';
import type { EvalFlags } from './define.ts';

/** Prints the result for a recording of whole runs, and returns a function that makes its page. */
export async function evaluateRuns(recording: string, flags: EvalFlags): Promise<() => Promise<string> | string> {
  const { premium, folds, split, seed, checkMisses, taskBudget: budgetUsd } = flags;
  if (flags.ablations) throw new InputError(`--ablations: ${recording} holds whole runs, which have none`);
  const tasks = await readRunRecording(recording);
  if (flags.policy !== undefined) {
    const policy = await loadRunPolicy(flags.policy);
    const result = evaluateRunPolicy(tasks, { policy, premium, checkMisses, budgetUsd, seed });
    print(flags, result, () =>
      [
        ...runCaveatsOf(result),
        table(...summaryTable(`On ${result.tasks} tasks`, [{ ...result, label: 'DAA' }], result.premium)),
        table(...attemptsTable(result)),
        endingsOf(result),
      ].join('\n\n'),
    );
    return () => runPolicyPage(result, basename(recording));
  }

  if (premium === undefined)
    throw new InputError('Give --policy FILE to replay a policy, or --premium MODEL to compare ways to run a task.');
  const { encoder } = await loadParts(flags);
  const result = await withProgress('Cross-validating', (onProgress) =>
    crossValidateRuns(tasks, { premium, folds, split, seed, checkMisses, budgetUsd, encoder, onProgress }),
  );
  print(flags, result, () =>
    [
      ...runCaveatsOf(result),
      table(...summaryTable(`DAA on ${result.tasks} tasks`, result.methods.daa!.points, result.premium)),
      table(...methodsTable(result)),
      [...runVerdictOf(result), 'Brackets hold 95% paired bootstrap intervals.'].join('\n'),
    ].join('\n\n'),
  );
  return () => runComparisonPage(result, basename(recording));
}
