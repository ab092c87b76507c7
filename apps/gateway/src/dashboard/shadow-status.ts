import { callout, formatPercent, formatUsd, html, type Content } from '@daa/report';
import type { Route } from '../route.ts';
import type { Settings } from '../settings.ts';
import type { Entry } from '../state/books.ts';
import type { BudgetStatus } from '../state/budgets.ts';
import { countsOf, section, total } from './parts.ts';
import { count, counted } from './words.ts';

const RENEWALS = { day: 'or wait for the next UTC day', month: 'or wait for the next UTC month', ever: '' };

/** The state of a route whose premium model serves while samples are gathered. `entries` are the route's own. */
export function shadowStatus(
  { name, premium, sampler }: Route,
  { sampleRate, period }: NonNullable<Settings['shadow']>,
  entries: Entry[],
  budgets: BudgetStatus[],
): Content {
  const { recordingPath, lastShadowOutcome } = sampler;
  const samples = `${counted(total(entries, 'sample:done'), 'sample')} in this period`;
  const budget = budgets.find((status) => status.name === 'shadow');
  const left =
    budget &&
    ` The shadow budget has ${formatUsd(Math.max(0, budget.remainingUsd))} of ${formatUsd(budget.limitUsd)} left.`;
  const serving = 'The premium model serves every request, so nothing is saved yet.';
  const next = recordingPath
    ? html`Next, run <code>daa train ${recordingPath} --premium ${premium.name} --out policy.json</code>. It says whether the samples are enough. The gateway loads the policy file that its configuration or <code>--policy</code> names.`
    : html`No recording is written, so there is nothing to train on. Next, set <code>gateway.shadow.recordPrompts</code>.`;
  const status = (): Content => {
    if (lastShadowOutcome === 'budget' || (budget && budget.remainingUsd <= 0)) {
      const remedy = html`To go on, raise <code>gateway.shadow.budgetUsd</code> ${RENEWALS[period]}`;
      return callout(
        'warning',
        `${name}: sampling has stopped for lack of budget, after ${samples}.`,
        [serving, left],
        remedy,
        next,
      );
    }
    if (lastShadowOutcome === 'failed')
      return callout('bad', `${name}: the last sample failed, after ${samples}.`, serving, 'The log has the cause.');
    const rate = ` ${formatPercent(sampleRate, 0)} of requests also go to the cheap models.`;
    const isEmpty = total(entries, 'sample:done') === 0 && recordingPath;
    return callout(
      'plain',
      `${name}: in shadow mode, with ${samples}.`,
      [serving, rate, left],
      isEmpty ? 'Next, send it traffic.' : next,
    );
  };
  return [status(), agreement(entries)];
}

function agreement(entries: Entry[]): Content {
  const models = Map.groupBy(
    countsOf(entries, 'shadow-answer', ({ model }) => model),
    ({ name }) => name,
  );
  const rows = [...models].map(([model, counts]) => {
    const [same = 0, different = 0] = ['same', 'different'].map(
      (wanted) => counts.find(({ label }) => label === wanted)?.amount,
    );
    return [model, count(same + different), formatPercent(same / (same + different))];
  });
  return rows.length > 0 && section('Shadow answers', ['Model', 'Answers', 'Same as the premium answer'], rows);
}
