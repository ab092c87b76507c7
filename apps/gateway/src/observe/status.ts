import { MODES } from '../learning/steering.ts';
import type { Service } from '../service.ts';

interface Health {
  status: 'ok' | 'draining' | 'redis-lost';
  mode: string;
}

export function healthOf({ draining, stores, routes }: Service): Health {
  return { status: draining ? 'draining' : stores.isReachable() ? 'ok' : 'redis-lost', mode: routes[0].mode };
}

/** Adds the metrics that are read off the gateway at each scrape. */
export function addStatusGauges({ metrics, requests, intake, routes: [{ steering }], budgets }: Service): void {
  metrics.gauge('requests_in_flight', 'Requests in progress.', [], function () {
    this.set(requests.size);
  });
  metrics.gauge('bytes_in_flight', 'The size of the requests in progress.', [], function () {
    this.set(intake.bytes);
  });
  metrics.gauge('mode', '1 for what now serves the model "daa".', ['mode'], function () {
    for (const mode of MODES) this.set({ mode }, Number(mode === steering.mode));
  });
  metrics.gauge(
    'audits_total',
    "Audited answers, by agreement with the premium model's.",
    ['agrees'],
    async function () {
      const { audits, disagreements } = await steering.arbitrator.status();
      this.set({ agrees: 'true' }, audits - disagreements);
      this.set({ agrees: 'false' }, disagreements);
    },
  );
  metrics.gauge('policy_file_rejected', '1 while the policy file cannot be loaded.', [], function () {
    this.set(Number(steering.reloadError !== undefined));
  });
  metrics.gauge('budget_remaining_usd', 'The limit, less all that is spent or held.', ['budget'], async function () {
    const statuses = await budgets.statuses().catch(() => []);
    this.reset();
    for (const { name, remainingUsd } of statuses) this.set({ budget: name }, remainingUsd);
  });
}
