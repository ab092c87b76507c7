import { basename } from 'node:path';
import { writeAtomically } from '@daa/io';
import { readRunRecording } from '@daa/spec/files';
import { attemptsTable, endingsOf, runTrainingPage, summaryTable, trainRunPolicy } from '@daa/training';
import { print, table, withProgress } from '../../output.ts';
import type { TrainFlags } from './define.ts';

export async function trainOnRuns(recording: string, flags: TrainFlags): Promise<() => string> {
  const { premium, out, uncertified, seed, checkMisses, taskBudget: budgetUsd } = flags;
  const recorded = await readRunRecording(recording);
  const { policy, ...training } = await withProgress('Training', () =>
    trainRunPolicy(recorded, { premium, maxLoss: flags.maxLoss / 100, uncertified, seed, checkMisses, budgetUsd }),
  );
  await writeAtomically(out, `${JSON.stringify(policy)}\n`);

  const { status, note, tasks, behaviour, check } = training;
  const heading = tasks.heldOut > 0 ? `On ${tasks.heldOut} held-out tasks` : `Estimated on ${tasks.fitted} tasks`;
  print(flags, { out, certificate: policy.certificate, ...training }, () =>
    [
      note,
      check.simulated && checkMisses === undefined && 'If you have a check, say how often it errs with --check-misses.',
      tasks.skipped > 0 && `Left out, as ${premium} did not run them: ${tasks.skipped} of the tasks.`,
      table(...summaryTable(heading, [{ ...training, label: `DAA, ${status}` }], training.premium)),
      table(...attemptsTable(behaviour)),
      endingsOf(behaviour),
      `Wrote ${out}. Pass it to \`daa exec --check\` as --policy, or load it with loadRunPolicy.`,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
  return () => runTrainingPage(training, basename(recording));
}
