import { formatPercent, formatUsd } from '@daa/report';
import type { AutopilotStatus } from '@daa/spec';
import { print, table } from '../../output.ts';
import type { StoreFlags } from './define.ts';
import { withAutopilot } from './open.ts';

export function status(flags: StoreFlags): Promise<void> {
  return withAutopilot(flags, async (autopilot) => print(flags, await autopilot.status(), describe));
}

function describe(status: AutopilotStatus): string {
  const { steps, cheapSteps, costUsd, auditUsd, premiumCostUsd, savedUsd, audits, disagreements, ungraded } = status;
  if (steps === 0)
    return 'The autopilot has steered no request here. It starts with the first that `daa serve` arbitrates.';
  const rows = status.kinds.map((kind) => [
    kind.label,
    kind.steps,
    kind.settingName,
    formatPercent(kind.auditRate),
    formatPercent(kind.estimatedLoss),
    formatUsd(kind.savedUsd),
  ]);
  return [
    savedUsd === undefined
      ? 'The saving is unknown, since a model has no price.'
      : `${savedUsd < 0 ? 'Lost' : 'Saved'} ${formatUsd(Math.abs(savedUsd))} of ${formatUsd(premiumCostUsd)}. Spent ${formatUsd(costUsd)}, with ${formatUsd(auditUsd)} on audits.`,
    `Cheap models served ${cheapSteps} of ${steps} steps.`,
    `Accuracy lost: about ${formatPercent(status.estimatedLoss)}, and at most ${formatPercent(status.lossBound)} at ${formatPercent(status.confidence, 0)} confidence. Allowed: ${formatPercent(status.maxLoss)}.`,
    `Audits: ${audits}. Disagreements: ${disagreements}. Ungraded: ${ungraded}.`,
    table(['Kind of work', 'Steps', 'Setting', 'Audited', 'Lost', 'Saved'], rows),
    `To save more: ${status.advice.text}`,
  ].join('\n');
}
