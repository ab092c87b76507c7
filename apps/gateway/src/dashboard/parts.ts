import { html, table, type Content, type Html } from '@daa/report';
import type { Measure } from '../observe/observer.ts';
import type { Entry } from '../state/books.ts';

export function section(title: string, head: string[], rows: Content[][], align?: 'left'): Html {
  const body = rows.length > 0 ? table(head, rows, align) : html`<p class="note">None yet.</p>`;
  return html`<section><h2>${title}</h2>${body}</section>`;
}

export function total(entries: readonly Entry[], measure: Measure): number {
  return entries.reduce((sum, entry) => sum + (entry.measure === measure ? entry.amount : 0), 0);
}

export interface LabelCount {
  label: string;
  name: string;
  amount: number;
}

/** The counts of a labelled measure, for each label and name. The largest come first. */
export function countsOf(
  entries: readonly Entry[],
  kind: string,
  nameOf: (entry: Entry) => string = () => '',
): LabelCount[] {
  const ofKind = entries.filter(({ measure }) => measure.startsWith(`${kind}:`));
  return [...Map.groupBy(ofKind, (entry) => `${entry.measure}\t${nameOf(entry)}`).values()]
    .map((group) => ({
      label: group[0]!.measure.slice(kind.length + 1),
      name: nameOf(group[0]!),
      amount: group.reduce((sum, { amount }) => sum + amount, 0),
    }))
    .sort((first, second) => second.amount - first.amount);
}
