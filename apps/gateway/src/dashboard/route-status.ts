import { callout, html, type Content } from '@daa/report';
import type { Route } from '../route.ts';
import type { Settings } from '../settings.ts';
import type { Entry } from '../state/books.ts';
import type { BudgetStatus } from '../state/budgets.ts';
import { shadowStatus } from './shadow-status.ts';

/** What serves a route now, and what comes next. */
export function routeStatus(route: Route, { shadow }: Settings, entries: Entry[], budgets: BudgetStatus[]): Content {
  const { reloadError } = route.steering;
  const own = entries.filter((entry) => entry.route === route.name);
  return [
    reloadError &&
      callout('bad', `${route.name}: the policy file was not loaded.`, reloadError, 'Serving goes on as before.'),
    shadow && route.mode === 'shadow' ? shadowStatus(route, shadow, own, budgets) : policyStatus(route),
  ];
}

function policyStatus({ name, mode, steering: { loaded } }: Route): Content {
  if (!loaded) return callout('plain', `${name}: cheap models serve when they agree.`);
  if (mode === 'drift')
    return callout(
      'bad',
      `${name}: the policy has broken its certified bound.`,
      'The premium model serves until a new policy is loaded.',
    );
  return callout('plain', html`${name}: policy <code>${loaded.id}</code> is serving.`);
}
