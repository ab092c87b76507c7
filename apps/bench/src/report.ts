import { formatPercent, formatUsd, html, page, plot, table, tiles, type Content } from '@daa/report';
import type { BenchLog, Entry } from './log.ts';
import type { BenchSummary } from './summary.ts';
import { points, summaryNotes, summaryTables } from './tables.ts';

const MAX_TASK_ROWS = 1000;

async function chart({ arms }: BenchSummary): Promise<Content> {
  const priced = arms.filter((arm) => arm.costUsd !== undefined).map((arm) => ({ ...arm, ...arm.interval }));
  if (!priced.some((arm) => arm.costUsd)) return '';
  const svg = await plot((Plot) => ({
    height: 320,
    inset: 12,
    x: { label: 'Cost a task (USD)', zero: true },
    y: { label: 'Accuracy', tickFormat: '.0%' },
    color: { domain: priced.map((arm) => arm.name) },
    marks: [
      Plot.ruleX(priced, { x: 'costUsd', y1: 'low', y2: 'high', stroke: 'name', strokeWidth: 2 }),
      Plot.dot(priced, { x: 'costUsd', y: 'accuracy', fill: 'name', r: 5 }),
    ],
  }));
  return html`<figure>${svg}<figcaption>Each arm's accuracy, with its 95% interval, against its cost.</figcaption></figure>`;
}

function describeEntry(entry: Entry | undefined): string {
  if (!entry?.score) return 'unfinished';
  const { score, steps, costUsd, error } = entry;
  return `${score.correct ? 'right' : 'WRONG'}, ${steps} ${steps === 1 ? 'step' : 'steps'}, ${formatUsd(costUsd)}${error ? ` (${error})` : ''}`;
}

function missedTasks({ arms }: BenchSummary, log: BenchLog): Content {
  const names = arms.map((arm) => arm.name);
  const ids = [...(log.entries.get(names[0]!)?.keys() ?? [])]
    .filter((id) => names.some((name) => log.get(name, id)?.score?.correct === false))
    .sort((first, second) => first.localeCompare(second, 'en', { numeric: true }));
  if (ids.length === 0) return '';
  const rows = ids.slice(0, MAX_TASK_ROWS).map((id) => [id, ...names.map((name) => describeEntry(log.get(name, id)))]);
  return html`<h2>Tasks that an arm got wrong</h2>
    <details><summary>${rows.length} of ${ids.length}</summary>${table(['Task', ...names], rows, 'left')}</details>`;
}

export async function renderReport(summary: BenchSummary, log: BenchLog): Promise<string> {
  const { benchmark, settings, setup, tasks, accuracy, costUsd, arms } = summary;
  const lead = arms[0]!.name;
  const premium = arms.find((arm) => arm.name.startsWith('premium:'))?.comparison;
  return page(`Benchmark: ${benchmark}`, [
    tiles({
      tasks,
      [`accuracy of ${lead}`]: formatPercent(accuracy),
      'cost a task': formatUsd(costUsd),
      ...(premium && {
        'points against premium': points(premium.accuracyGap.value),
        'saved against premium': formatPercent(premium.saving ?? NaN),
      }),
    }),
    summaryNotes(summary).map((note) => html`<p class="note">${note}</p>`),
    await chart(summary),
    summaryTables(summary).map(({ title, head, rows }) => html`<h2>${title}</h2>${table(head, rows)}`),
    missedTasks(summary, log),
    html`<h2>Settings</h2>`,
    table(['Setting', 'Value'], Object.entries({ ...settings, ...setup }), 'left'),
  ]);
}
