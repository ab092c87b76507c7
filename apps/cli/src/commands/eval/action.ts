import { basename } from 'node:path';
import { writeAtomically } from '@daa/io';
import { loadPolicy } from '@daa/router';
import { InputError } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import {
  caveatsOf,
  comparisonPage,
  crossValidate,
  evaluatePolicy,
  frontierVerdictOf,
  methodsTable,
  policyPage,
  spendingTable,
  summaryTable,
  verdictOf,
} from '@daa/training';
import { encoderFor } from '../../config/parts.ts';
import { loadServingParts } from '../../config/serving.ts';
import { checkOutputPath } from '../../output-path.ts';
import { note, print, table, withProgress } from '../../output.ts';
import { isRunRecording } from '../../run-options.ts';
import type { EvalFlags } from './define.ts';
import { evaluateRuns } from './runs.ts';

const DEFAULT_REPORT = 'daa-report.html';

export async function evaluate(recording: string, flags: EvalFlags): Promise<void> {
  if (flags.stream !== undefined) {
    if (await isRunRecording(recording, flags))
      throw new InputError(`${recording}: holds whole runs, and --stream needs a recording of single steps.`);
    return (await import('./stream.ts')).stream(recording, flags.stream, flags);
  }
  if (flags.train === false || flags.grade === false) throw new InputError('--no-train and --no-grade need --stream.');
  const { policy, premium, config, report = policy === undefined && DEFAULT_REPORT } = flags;
  if (report) await checkOutputPath('--report', report, [recording, policy, config]);
  const makePage = (await isRunRecording(recording, flags))
    ? await evaluateRuns(recording, flags)
    : await (policy === undefined ? compare(recording, premium, flags) : replay(recording, policy, flags));
  if (!report) return;
  await writeAtomically(report, await makePage());
  note(`Wrote the report to ${report}.`);
}

type MakePage = () => Promise<string>;

async function replay(recording: string, policyPath: string, flags: EvalFlags): Promise<MakePage> {
  const policy = await loadPolicy(policyPath);
  const { encoder = await encoderFor(policy.pins?.encoder), ...parts } = await loadServingParts(flags);
  const questions = await readRecording(recording);
  const result = await withProgress('Replaying', (onProgress) =>
    evaluatePolicy(questions, { policy, premium: flags.premium, seed: flags.seed, encoder, onProgress, ...parts }),
  );
  const { cases, ...figures } = result;
  print(flags, figures, () =>
    [
      ...caveatsOf(result),
      table(...summaryTable(`On ${result.questions} questions`, [{ ...result, label: 'DAA' }], result.premium)),
      result.words.join('\n'),
      table(...spendingTable(result)),
    ].join('\n\n'),
  );
  return () => policyPage(result, basename(recording));
}

async function compare(recording: string, premium: string | undefined, flags: EvalFlags): Promise<MakePage> {
  if (premium === undefined) {
    throw new InputError('Give --policy FILE to replay a policy, or --premium MODEL to compare routing methods.');
  }
  const { folds, split, ablations, seed } = flags;
  const parts = await loadServingParts(flags);
  const questions = await readRecording(recording);
  const result = await withProgress('Cross-validating', (onProgress) =>
    crossValidate(questions, {
      maxLoss: flags.maxLoss && flags.maxLoss / 100,
      premium,
      folds,
      split,
      ablations,
      seed,
      onProgress,
      ...parts,
    }),
  );
  const { cases, ...figures } = result;
  print(flags, figures, () =>
    [
      ...caveatsOf(result),
      table(...summaryTable(`DAA on ${result.questions} questions`, result.methods.daa!.points, result.premium)),
      table(...methodsTable(result)),
      `Brackets hold 95% intervals. ${frontierVerdictOf(result)}`,
      verdictOf(result),
    ].join('\n\n'),
  );
  return () => comparisonPage(result, basename(recording));
}
