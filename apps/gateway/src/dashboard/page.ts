import { callout, html, page, type Content } from '@daa/report';
import type { Service } from '../service.ts';
import { reasons, recentDecisions } from './decisions.ts';
import { alerts, failures } from './problems.ts';
import { routeStatus } from './route-status.ts';
import { trialPanel } from './trial-panel.ts';
import { breakdowns, budgetTable, headline } from './spending.ts';

const REFRESH_SECONDS = 10;
const PERIODS = new Map([
  [1, 'Today'],
  [7, 'Last 7 days'],
  [30, 'Last 30 days'],
  [365, 'Last 365 days'],
]);
const USUAL_DAYS = 30;

/** It holds no text of any prompt or answer. */
export async function overviewPage(service: Service, askedDays: string | undefined): Promise<string> {
  const { access, books, budgets, observer, routes, settings } = service;
  const days = PERIODS.has(Number(askedDays)) ? Number(askedDays) : USUAL_DAYS;
  // The page is most needed when a store is down.
  const [entries, limits] = await Promise.all([
    books.read(days).catch(() => undefined),
    budgets.statuses().catch(() => undefined),
  ]);
  const keys = access.clients.map(({ name }) => name);
  const body = [
    keys.length > 0 &&
      html`<form method="post" action="sign-out" style="float: right; margin-top: -3.6rem"><button>Sign out</button></form>`,
    alerts(service, entries ?? []),
    await Promise.all(routes.map((route) => routeStatus(route, settings, entries ?? [], limits ?? []))),
    await Promise.all(routes.map(trialPanel)),
    periodLinks(days),
    entries
      ? [headline(entries), breakdowns(entries, keys), failures(entries), reasons(entries)]
      : callout('bad', 'The books cannot be read, so spending is not shown.'),
    limits ? budgetTable(limits) : callout('bad', 'The budgets cannot be read, so requests that have one are refused.'),
    recentDecisions(observer.recent),
  ];
  return page('DAA gateway', body, { refreshSeconds: REFRESH_SECONDS });
}

function periodLinks(shown: number): Content {
  const others = [...PERIODS].filter(([days]) => days !== shown);
  return html`<h2>${PERIODS.get(shown)}</h2>
    <nav aria-label="Other periods" style="display: flex; flex-wrap: wrap; gap: .3rem 1rem">
      ${others.map(([days, label]) => html`<a href="?days=${days}">${label}</a>`)}
    </nav>`;
}
