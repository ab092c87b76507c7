import { callout, type Content } from '@daa/report';
import type { Route } from '../route.ts';
import type { Settings } from '../settings.ts';
import type { Entry } from '../state/books.ts';
import type { BudgetStatus } from '../state/budgets.ts';
import { autopilotStatus } from './autopilot-status.ts';
import { shadowStatus } from './shadow-status.ts';

/** What serves a route now, and what comes next. */
export async function routeStatus(
  route: Route,
  { shadow }: Settings,
  entries: Entry[],
  budgets: BudgetStatus[],
): Promise<Content> {
  const { reloadError } = route.steering;
  const own = entries.filter((entry) => entry.route === route.name);
  return [
    reloadError &&
      callout('bad', `${route.name}: the policy file was not loaded.`, reloadError, 'Serving goes on as before.'),
    shadow && route.mode === 'shadow' ? shadowStatus(route, shadow, own, budgets) : await autopilotStatus(route),
  ];
}
