import { details, formatPercent, formatUsd, html, isolate, table, type Content } from '@daa/report';
import { decidingReason, type RecentDecision } from '../observe/observer.ts';
import type { Entry } from '../state/books.ts';
import { countsOf, section, total } from './parts.ts';
import { count, counted, problemInWords, reasonInWords } from './words.ts';

export function reasons(entries: Entry[]): Content {
  const answers = total(entries, 'answers');
  const rows = countsOf(entries, 'reason').map(({ label, amount }) => [
    reasonInWords(label),
    count(amount),
    formatPercent(amount / answers, 0),
  ]);
  return section('Why each model answered', ['Reason', 'Answers', 'Share'], rows);
}

export function recentDecisions(recent: readonly RecentDecision[]): Content {
  if (recent.length === 0) return undefined;
  const head = ['Time (UTC) and key', 'Answer from', 'Why', 'Cost', 'Saved', 'Took'];
  return html`<section>
    <h2>Recent steps</h2>
    ${details('The latest steps of this process', [
      html`<p class="note">${counted(recent.length, 'step')}, the newest first.</p>`,
      table(head, recent.toReversed().map(rowOf), 'left'),
    ])}
  </section>`;
}

function rowOf({ payer, record }: RecentDecision): Content[] {
  const { calls, masked, chosen, error } = record;
  const failed = new Map(calls.flatMap((call) => (call.error ? [[call.model, call.error] as const] : [])));
  const why = [
    error === undefined ? reasonInWords(decidingReason(record)) : `Failed: ${problemInWords(error)}`,
    ...[...failed].map(([model, cause]) => `${isolate(model)} failed: ${problemInWords(cause)}`),
    ...Object.entries(masked)
      .filter(([model]) => !failed.has(model))
      .map(([model, cause]) => `${isolate(model)} was left out: ${problemInWords(cause)}`),
  ];
  return [
    `${new Date(record.startedAt).toISOString().slice(11, 19)} ${payer.client}`,
    chosen ?? 'none',
    why.join('.\n'),
    formatUsd(record.costUsd),
    formatUsd(record.savedUsd),
    `${count(Math.round(record.latencyMs))}\u00a0ms`,
  ];
}
