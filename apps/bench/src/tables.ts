import { formatPercent, formatUsd } from '@daa/report';
import type { ArmSummary, BenchSummary } from './summary.ts';

interface SummaryTable {
  title: string;
  head: string[];
  rows: string[][];
}

export const points = (fraction: number): string => `${fraction > 0 ? '+' : ''}${(fraction * 100).toFixed(1)}`;
const figure = (value: number | undefined): string =>
  value?.toLocaleString('en-US', { maximumFractionDigits: 3 }) ?? '';

/** One row for each key, and one column for each arm. */
function byArm(
  title: string,
  keyName: string,
  arms: readonly ArmSummary[],
  pick: (arm: ArmSummary) => Record<string, number>,
): SummaryTable {
  const keys = [...new Set(arms.flatMap((arm) => Object.keys(pick(arm))))];
  return {
    title,
    head: [keyName, ...arms.map((arm) => arm.name)],
    rows: keys.map((key) => [key, ...arms.map((arm) => figure(pick(arm)[key]))]),
  };
}

/** The summary as tables of text, for the terminal and the report alike. */
export function summaryTables({ arms }: BenchSummary): SummaryTable[] {
  const tables: SummaryTable[] = [
    {
      title: 'Results',
      head: ['Arm', 'Accuracy', '95% interval', 'Cost a task', 'Steps', 'Longest run', 'Broke off'],
      rows: arms.map((arm) => [
        arm.name,
        formatPercent(arm.accuracy),
        `${formatPercent(arm.interval.low)} to ${formatPercent(arm.interval.high)}`,
        formatUsd(arm.costUsd),
        arm.steps.toFixed(1),
        figure(arm.longestRun),
        figure(arm.brokeOff),
      ]),
    },
    {
      title: 'Paired comparisons',
      head: [`${arms[0]!.name} against`, 'Accuracy, points', '95% interval', "McNemar's p", 'Cost'],
      rows: arms.flatMap(({ name, comparison }) => {
        if (!comparison) return [];
        const { accuracyGap: gap, pValue, saving } = comparison;
        const cost =
          saving === undefined
            ? 'n/a'
            : saving >= 0
              ? `${formatPercent(saving)} less`
              : `${(1 - saving).toFixed(2)} times`;
        return [
          [
            name,
            points(gap.value),
            `${points(gap.low)} to ${points(gap.high)}`,
            pValue < 0.001 ? '<0.001' : pValue.toFixed(3),
            cost,
          ],
        ];
      }),
    },
    byArm("The benchmark's own measures", 'Measure', arms, (arm) => arm.metrics),
    byArm('Calls', 'Calls to', arms, (arm) => arm.calls),
    byArm(
      'Reasons for decisions',
      'Reason',
      arms.filter((arm) => arm.name === 'daa'),
      (arm) => arm.reasons,
    ),
  ];
  return tables.filter((table) => table.rows.length > 0);
}

/** What a reader must know to take the figures rightly. */
export function summaryNotes({ notes, arms, unfinished, stopped, spentUsd, judgeUsd }: BenchSummary): string[] {
  return [
    ...notes,
    ...arms.flatMap(({ name, brokeOff, firstError }) =>
      firstError ? [`${name} broke off on ${brokeOff} of the tasks, first because ${firstError}`] : [],
    ),
    ...(unfinished > 0
      ? [`${unfinished} more tasks are unfinished, and are left out${stopped ? `: ${stopped}` : '.'}`]
      : []),
    `The whole run cost ${formatUsd(spentUsd)}${judgeUsd === 0 ? '' : `, of which the judge cost ${formatUsd(judgeUsd)}`}.`,
  ];
}
