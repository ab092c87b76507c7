import type { AutopilotStatus } from '@daa/spec';
import { MODES } from '../learning/steering.ts';
import type { Route } from '../route.ts';
import type { Service } from '../service.ts';
import type { Metrics } from './metrics.ts';

interface Health {
  status: 'ok' | 'draining' | 'redis-lost';
  mode: string;
}

export function healthOf({ draining, stores, routes }: Service): Health {
  return { status: draining ? 'draining' : stores.isReachable() ? 'ok' : 'redis-lost', mode: routes[0].mode };
}

/** Adds the metrics that are read off the gateway at each scrape. */
export function addStatusGauges({ metrics, requests, intake, routes, budgets }: Service): void {
  metrics.gauge('requests_in_flight', 'Requests in progress.', [], function () {
    this.set(requests.size);
  });
  metrics.gauge('bytes_in_flight', 'The size of the requests in progress.', [], function () {
    this.set(intake.bytes);
  });
  metrics.gauge('mode', '1 for what now serves the model "daa".', ['mode'], function () {
    for (const mode of MODES) this.set({ mode }, Number(mode === routes[0].mode));
  });
  metrics.gauge('policy_file_rejected', "1 while a route's policy file cannot be loaded.", [], function () {
    this.set(Number(routes.some(({ steering }) => steering.reloadError !== undefined)));
  });
  metrics.gauge('budget_remaining_usd', 'The limit, less all that is spent or held.', ['budget'], async function () {
    const statuses = await budgets.statuses().catch(() => []);
    this.reset();
    for (const { name, remainingUsd } of statuses) this.set({ budget: name }, remainingUsd);
  });
  addAutopilotGauges(metrics, routes);
}

/** These cover restarts and replicas, so every replica reports the same values. */
function addAutopilotGauges(metrics: Metrics, routes: readonly Route[]): void {
  type Series = [labels: Record<string, string>, value: number | undefined];
  const gauge = (name: string, help: string, labels: string[], seriesOf: (status: AutopilotStatus) => Series[]): void =>
    void metrics.gauge(name, help, ['route', ...labels], function () {
      this.reset();
      for (const { name: route, steering } of routes)
        for (const [own, value] of seriesOf(steering.status!))
          if (value !== undefined) this.set({ route, ...own }, value);
    });
  const single = (
    name: string,
    help: string,
    field: 'maxLoss' | 'lossBound' | 'estimatedLoss' | 'savedUsd' | 'ungraded',
  ): void => gauge(name, help, [], (status) => [[{}, status[field]]]);

  single('max_loss', 'The accuracy that a route may lose, as a fraction.', 'maxLoss');
  single('loss_bound', 'The most accuracy that a route has lost, at its confidence.', 'lossBound');
  single('estimated_loss', 'The accuracy that a route has likely lost.', 'estimatedLoss');
  single('net_saved_usd', "A route's saving after audits, over restarts and replicas.", 'savedUsd');
  single('ungraded_disagreements', 'Disagreements that count as losses for want of a grade.', 'ungraded');
  gauge(
    'setting',
    'The place on the ladder for each kind of work, where 0 is the premium model alone.',
    ['kind'],
    ({ kinds }) => kinds.map(({ id, setting }) => [{ kind: id }, setting]),
  );
  gauge('advice', '1 for the one thing that would save more.', ['code'], ({ advice }) => [[{ code: advice.code }, 1]]);
  gauge(
    'audits_total',
    "Audited answers, by agreement with the premium model's.",
    ['agrees'],
    ({ audits, disagreements }) => [
      [{ agrees: 'true' }, audits - disagreements],
      [{ agrees: 'false' }, disagreements],
    ],
  );
}
