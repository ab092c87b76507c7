import type { ArbitratedRun } from '@daa/core';
import { formatUsd } from '@daa/report';
import { note, print } from '../../../output.ts';
import type { Application } from './apply.ts';
import type { CommandAttempt, Job } from './attempt.ts';

const GIVE_UP_CAUSES = {
  'ladder-ended': 'No attempt passed',
  'not-worth-it': 'No attempt passed, and the policy judged another not worth its cost',
  budget: 'No attempt passed within the budget',
  aborted: 'Interrupted',
};

export function describeAttempt({ model, verdict, costUsd, steps, changes }: CommandAttempt): string {
  const bill = `${steps} ${steps === 1 ? 'step' : 'steps'}, ${costUsd === undefined ? 'cost unknown' : formatUsd(costUsd)}`;
  const restored = changes?.restored.join(', ');
  return [
    restored && `daa: ${model} threw away your uncommitted work in ${restored}. It was put back before the check.`,
    `daa: ${model} ${verdict.passed ? 'passed' : 'failed'} (${bill}). ${verdict.feedback ?? ''}`.trim(),
  ]
    .filter(Boolean)
    .join('\n');
}

function describeEnd(run: ArbitratedRun<CommandAttempt>, { applied, merged, conflicts }: Application): string {
  const patch = run.result?.patchPath;
  if (!run.passed)
    return `${GIVE_UP_CAUSES[run.reason]}. Your files are unchanged.${patch ? ` The last attempt's change is in ${patch}` : ''}`;
  if (conflicts.length > 0)
    return `${conflicts.join(', ')} changed meanwhile, so nothing was applied. The passing change is in ${patch}`;
  if (applied.length === 0) return 'There was nothing to apply.';
  const caveat = merged.length > 0 ? ` Your newer edits to ${merged.join(', ')} were kept; run the check again.` : '';
  return `Applied ${run.model}'s change to ${applied.length} ${applied.length === 1 ? 'file' : 'files'}.${caveat} To undo it, run this in the repository's top folder: git apply -R "${patch}"`;
}

export function report(
  flags: Job['flags'],
  run: ArbitratedRun<CommandAttempt>,
  made: readonly CommandAttempt[],
  application: Application,
): void {
  const total = made.reduce((sum, { costUsd = NaN }) => sum + costUsd, 0);
  const costUsd = Number.isNaN(total) ? undefined : total;
  note(`daa: ${describeEnd(run, application)}`);
  note(
    `daa: ${costUsd === undefined ? 'The cost is unknown, because a model has no price' : `Spent ${formatUsd(costUsd)} in all`}.`,
  );
  if (!flags.json) return;
  const attempts = made.map(({ verdict, changes, patchPath, ...facts }) => ({
    ...facts,
    ...verdict,
    patch: patchPath,
  }));
  const { passed, reason } = run;
  print(flags, { passed, reason, chosen: passed ? run.model : undefined, costUsd, attempts, ...application }, String);
}
