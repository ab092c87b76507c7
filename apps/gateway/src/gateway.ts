import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, InputError } from '@daa/spec';
import { createListener } from './endpoints.ts';
import type { Mode } from './learning/steering.ts';
import { addStatusGauges } from './observe/status.ts';
import type { GatewayOptions } from './options.ts';
import { createService, type Service } from './service.ts';

export interface Gateway {
  /** The origin: the base URL for Anthropic's clients and, with `/v1`, for OpenAI's. */
  readonly url: string;
  readonly mode: Mode;
  /** Looks at the policy file now. The gateway does so by itself every second. */
  refresh(): Promise<void>;
  /** Takes no new requests, gives those in progress `drainMs` to finish, and then aborts them. */
  close(): Promise<void>;
}

const DEFAULT_PORT = 8787;
const REFRESH_MS = 1000;
/** Longer than load balancers keep a connection idle, so that they never reuse one as it closes. */
const IDLE_CONNECTION_MS = 75_000;
const LISTEN_BACKLOG = 4096;
/** The time that aborted steps get to settle their holds, and that the last replies get to leave. */
const WIND_DOWN_MS = 2000;

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { host = '127.0.0.1', port = DEFAULT_PORT } = options;
  const service = await createService({ ...options, host });
  addStatusGauges(service);
  const server = createServer({ keepAliveTimeout: IDLE_CONNECTION_MS }, createListener(service));
  try {
    await once(server.listen({ host, port, backlog: LISTEN_BACKLOG }), 'listening');
  } catch (cause) {
    service.stores.close();
    const taken = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new InputError(`Cannot listen on ${host}, port ${port}: ${taken ? 'it is in use' : errorMessage(cause)}`, {
      cause,
    });
  }

  const refresher = setInterval(() => void refresh(service), REFRESH_MS);
  let closing: Promise<void> | undefined;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    get mode() {
      return service.routes[0].mode;
    },
    refresh: () => refresh(service),
    close() {
      return (closing ??= drain(server, service).finally(() => clearInterval(refresher)));
    },
  };
}

async function refresh({ routes, stores }: Service): Promise<void> {
  // A lease that cannot be renewed runs out, which only spares others the wait.
  await Promise.allSettled([stores.ledger.renew(), ...routes.map((route) => route.refresh())]);
}

async function drain(server: Server, service: Service): Promise<void> {
  service.draining = true;
  const deadline = Date.now() + service.settings.drainMs;
  for (const activity of [service.requests, ...service.routes.map(({ sampler }) => sampler.activity)]) {
    await activity.idle(deadline - Date.now());
    activity.abort();
    await activity.idle(WIND_DOWN_MS);
  }
  const audits = Promise.all(service.routes.map(({ arbitrator }) => arbitrator.flush()));
  await Promise.race([audits, sleep(Math.max(WIND_DOWN_MS, deadline - Date.now()), undefined, { ref: false })]);
  const lastCall = setTimeout(() => server.closeAllConnections(), WIND_DOWN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearTimeout(lastCall);
  await Promise.all([refresh(service), service.books.close()]);
  service.stores.close();
}
