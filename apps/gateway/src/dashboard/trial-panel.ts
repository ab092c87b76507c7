import { callout, formatPercent, formatUsd, html, isolate, type Content } from '@daa/report';
import type { TrialArm, TrialEstimate } from '@daa/spec';
import type { Route } from '../route.ts';
import { section } from './parts.ts';

const RETREATS = { dearer: 'cost more', worse: 'succeed less often' };

function withInterval(estimate: TrialEstimate | undefined, format: (value: number) => string): string {
  return estimate ? `${format(estimate.value)} (${format(estimate.low)} to ${format(estimate.high)})` : 'unknown';
}

function rowOf(label: string, { runs, success, costUsd, steps }: TrialArm): Content[] {
  const figures = [
    withInterval(success, (share) => formatPercent(share, 0)),
    withInterval(costUsd, formatUsd),
    withInterval(steps, (count) => count.toFixed(1)),
  ];
  return [label, runs, ...figures];
}

/** Success and cost for each finished run, in both arms. Nothing until a client has named a run. */
export async function trialPanel({ name, arbitrator }: Route): Promise<Content> {
  const { daa, premium, retreat, premiumShare } = await arbitrator.trial();
  if (daa.runs + premium.runs === 0) return undefined;
  const share = `The premium model alone now serves ${formatPercent(premiumShare, 0)} of named runs.`;
  return [
    retreat &&
      callout('bad', `${isolate(name)}: DAA has retreated, because whole runs ${RETREATS[retreat]} with it.`, share),
    section(
      `Whole runs on ${isolate(name)}`,
      ['Served by', 'Finished runs', 'Success', 'Cost a run', 'Steps a run'],
      [rowOf('DAA', daa), rowOf('The premium model alone', premium)],
    ),
    html`<p class="note">Runs are drawn by lot. Brackets hold approximate 95% intervals. ${!retreat && share}</p>`,
  ];
}
