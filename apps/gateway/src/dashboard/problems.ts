import { callout, html, isolate, type Content } from '@daa/report';
import type { Service } from '../service.ts';
import type { Entry } from '../state/books.ts';
import { countsOf, section } from './parts.ts';
import { count, problemInWords, timeOf } from './words.ts';

/** What is wrong right now, and what to do about it. */
export function alerts({ observer, stores, books }: Service, entries: Entry[]): Content {
  const outages = [...observer.outages].map(([model, { since, calls, error }]) =>
    callout(
      'bad',
      `${isolate(model)} is failing: ${problemInWords(error)}.`,
      `Every call to it from this process has failed since ${timeOf(since)}: ${count(calls)} so far.`,
      html`<code>daa doctor</code> checks each model's address and key.`,
    ),
  );
  const unpriced = new Set(entries.filter(({ measure }) => measure === 'spent-unpriced').map(({ model }) => model));
  return [
    !stores.isReachable() &&
      callout('bad', 'Redis is lost.', 'Requests that have a budget are refused until it is back.'),
    books.fault !== undefined &&
      callout('bad', 'The latest spending is not in the books.', `It waits in memory. ${books.fault}`),
    outages,
    unpriced.size > 0 &&
      callout(
        'warning',
        `Calls to ${[...unpriced].map(isolate).join(', ')} had no price.`,
        html`Their cost is unknown. Give each model a <code>price</code> in the configuration.`,
      ),
  ];
}

export function failures(entries: Entry[]): Content {
  const list = (title: string, head: string, kind: string, nameOf: (entry: Entry) => string): Content => {
    const rows = countsOf(entries, kind, nameOf).map(({ name, label, amount }) => [
      name,
      problemInWords(label),
      count(amount),
    ]);
    return rows.length > 0 && section(title, [head, 'Cause', 'Count'], rows, 'left');
  };
  return html`<div class="grid">
    ${list('Failed and refused requests', 'Key', 'failed-request', ({ client }) => client || 'No valid key')}
    ${list('Failed calls', 'Model', 'failed-call', ({ model }) => model)}
  </div>`;
}
