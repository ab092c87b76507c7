import { formatPercent } from '@daa/report';
import type { Summary } from '@daa/sim';

export const SUMMARY_HEAD = ['Accuracy', 'Cost', 'Reward', 'Verifications'];

/** The figures under `SUMMARY_HEAD`, each with its 95% margin. */
export function summaryCells({ accuracy, cost, reward, verifications, margins }: Summary): string[] {
  return [
    `${formatPercent(accuracy, 2)} ± ${(margins.accuracy * 100).toFixed(2)}`,
    `${cost.toFixed(2)} ± ${margins.cost.toFixed(2)}`,
    `${reward.toFixed(2)} ± ${margins.reward.toFixed(2)}`,
    verifications.toFixed(2),
  ];
}
