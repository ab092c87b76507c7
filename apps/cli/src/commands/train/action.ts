import { basename } from 'node:path';
import { writeAtomically } from '@daa/io';
import { formatUsd } from '@daa/report';
import { readRecording } from '@daa/spec/files';
import { caveatsOf, spendingTable, summaryTable, trainingPage, trainPolicy, type Training } from '@daa/training';
import { loadServingParts } from '../../config/serving.ts';
import { checkOutputPath } from '../../output-path.ts';
import { note, print, table, withProgress } from '../../output.ts';
import { isRunRecording } from '../../run-options.ts';
import type { TrainFlags } from './define.ts';
import { trainOnRuns } from './runs.ts';

export async function train(recording: string, flags: TrainFlags): Promise<void> {
  const { out, report = `${out.replace(/\.json$/i, '')}.report.html` } = flags;
  await checkOutputPath('--out', out, [recording, flags.config]);
  if (report) await checkOutputPath('--report', report, [recording, flags.config, out]);
  const makePage = await ((await isRunRecording(recording, flags)) ? trainOnRuns : trainOnAnswers)(recording, flags);
  if (!report) return;
  // Only now does the policy surely exist to be compared with.
  await checkOutputPath('--report', report, [out]);
  await writeAtomically(report, await makePage());
  note(`Wrote the report to ${report}.`);
}

async function trainOnAnswers(recording: string, flags: TrainFlags): Promise<() => Promise<string>> {
  const { premium, out, uncertified, split, seed } = flags;
  const parts = await loadServingParts(flags);
  const questions = await readRecording(recording);
  const result = await withProgress('Training', (onProgress) =>
    trainPolicy(questions, { premium, maxLoss: flags.maxLoss / 100, uncertified, split, seed, onProgress, ...parts }),
  );
  const { policy, cases, ...training } = result;
  await writeAtomically(out, `${JSON.stringify(policy)}\n`);
  print(flags, { out, certificate: policy.certificate, ...training }, describe);
  return () => trainingPage(result, basename(recording));
}

function describe(training: Omit<Training, 'policy'> & { out: string }): string {
  const { status, note, questions, accuracy, costUsd, latencyMs, premium, behaviour, moreQuestions, out } = training;
  const { fitted, heldOut, copies, skipped } = questions;
  const heading = heldOut > 0 ? `On ${heldOut} held-out questions` : `Estimated on ${fitted} questions`;
  return [
    note,
    ...caveatsOf({ ...training, skipped }),
    copies > 0 && `Held-out prompts count once each, which leaves out ${copies} copies.`,
    training.spentUsd > 0 &&
      `The judge's and the verifier's calls cost ${formatUsd(training.spentUsd)} during training.`,
    behaviour && table(...summaryTable(heading, [{ label: `DAA, ${status}`, accuracy, costUsd, latencyMs }], premium)),
    behaviour?.words.join('\n'),
    behaviour && table(...spendingTable(behaviour)),
    heldOut > 0 && moreQuestions && 'To take a policy on its estimate alone, with no bound, add --uncertified.',
    `Wrote ${out}. To use it, name it as "policy" in your configuration.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
