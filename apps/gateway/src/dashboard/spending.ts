import { formatPercent, formatUsd, html, tiles, type Content } from '@daa/report';
import type { Entry } from '../state/books.ts';
import type { BudgetStatus } from '../state/budgets.ts';
import { NANO } from '../state/stores.ts';
import { countsOf, section, total } from './parts.ts';
import { count, counted } from './words.ts';

const PERIODS = { day: 'a day', month: 'a month', ever: 'in all' };

export function headline(entries: Entry[]): Content {
  const estimated = total(entries, 'estimated');
  const failed = countsOf(entries, 'failed-request').reduce((sum, { amount }) => sum + amount, 0);
  return [
    tiles({
      [total(entries, 'saved') < 0 ? 'Saved: more was spent than without DAA' : 'Saved, after audits']: saved(entries),
      Spent: spent(entries, 'spent'),
      'Of that, on audits and shadow calls': spent(entries, 'checking'),
      Answers: count(total(entries, 'answers')),
      'Requests that failed or were refused': count(failed),
    }),
    html`<p class="note">
      The saving is against the premium model alone, and is an estimate where that model was not asked. A request that
      names its model saves nothing. These figures cover restarts and all replicas, and days are those of UTC.
    </p>`,
    estimated > 0 &&
      html`<p class="note">
        The cost of ${counted(estimated, 'call')} is an estimate, as the vendor gave no count of the tokens. Budgets
        take the most that such a call could have cost.
      </p>`,
  ];
}

/** Keys that have spent nothing are listed too. */
export function breakdowns(entries: Entry[], keys: string[]): Content {
  const paid = entries.filter(({ measure }) => !measure.startsWith('failed-request:'));
  const by = (title: string, groups: [string, Entry[]][], withShare = true): Content => {
    const rows = groups.map(([name, own]) => [
      name,
      count(total(own, 'answers')),
      spent(own, 'spent'),
      saved(own, withShare),
    ]);
    return section(`By ${title.toLowerCase()}`, [title, 'Answers', 'Spent', 'Saved'], rows);
  };
  const dearestFirst = (nameOf: (entry: Entry) => string, listed: string[] = []): [string, Entry[]][] =>
    [...new Map([...listed.map((name): [string, Entry[]] => [name, []]), ...Map.groupBy(paid, nameOf)])].sort(
      ([, first], [, second]) => total(second, 'spent') - total(first, 'spent'),
    );
  const days = [...Map.groupBy(paid, ({ day }) => day)].sort(([first], [second]) => second.localeCompare(first));
  return html`<div class="grid">
    ${by(
      'Key',
      dearestFirst(({ client }) => client, keys),
    )}
    ${by(
      'Route',
      dearestFirst(({ route }) => route || 'Passed through'),
    )}
    ${by(
      'Model',
      dearestFirst(({ model }) => model).filter(([name]) => name !== ''),
      false,
    )}
    ${by('Day', days)}
  </div>`;
}

export function budgetTable(budgets: BudgetStatus[]): Content {
  const rows = budgets.map(({ name, period, limitUsd, remainingUsd, heldUsd }) => [
    name.replace('key:', 'key '),
    `${formatUsd(limitUsd)} ${PERIODS[period]}`,
    formatUsd(wholeNanos(limitUsd - remainingUsd - heldUsd)),
    formatUsd(heldUsd),
    formatUsd(Math.max(0, wholeNanos(remainingUsd))),
  ]);
  return (
    rows.length > 0 && section('Budgets', ['Budget', 'Limit', 'Spent', 'Held for calls in progress', 'Left'], rows)
  );
}

function wholeNanos(usd: number): number {
  return Math.round(usd * NANO) / NANO || 0;
}

// An unknown cost is never shown as zero.
function spent(entries: Entry[], measure: 'spent' | 'checking'): string {
  const usd = total(entries, measure) / NANO;
  if (total(entries, `${measure}-unpriced`) === 0) return formatUsd(usd);
  return usd === 0 ? 'unknown' : `over ${formatUsd(usd)}`;
}

function saved(entries: Entry[], withShare = true): string {
  if (total(entries, 'saved-unpriced') > 0) return 'unknown';
  const [amount, premium] = [total(entries, 'saved'), total(entries, 'premium')];
  return formatUsd(amount / NANO) + (withShare && premium > 0 ? ` (${formatPercent(amount / premium, 0)})` : '');
}
