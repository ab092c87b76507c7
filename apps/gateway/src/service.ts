import { createArbitrator, memoryWarmth } from '@daa/core';
import type { ArbitratorOptions, Model } from '@daa/spec';
import { Activity } from './activity.ts';
import { Access } from './http/access.ts';
import { Intake } from './http/intake.ts';
import { ModelNames } from './model-names.ts';
import { Metrics } from './observe/metrics.ts';
import { Observer } from './observe/observer.ts';
import type { GatewayOptions } from './options.ts';
import { createRoute, passThrough, type Route, type RouteContext } from './route.ts';
import { planRoutes } from './route-plans.ts';
import { readSettings, type Allowance, type Log } from './settings.ts';
import { Books } from './state/books.ts';
import { Budgets } from './state/budgets.ts';
import { openStores } from './state/open.ts';

/** The parts that the endpoints share. */
export interface Service extends RouteContext {
  access: Access;
  names: ModelNames;
  /** The premium model first. */
  pool: Model[];
  /** The first is `daa`. */
  routes: [Route, ...Route[]];
  books: Books;
  requests: Activity;
  intake: Intake;
  draining: boolean;
}

export async function createService(options: GatewayOptions & { host: string }): Promise<Service> {
  const {
    gateway,
    host,
    port,
    policyPath,
    encoderFor,
    // The gateway calls it, and not the arbitrator, since only the gateway knows what a step saved.
    onDecision,
    redisUrl,
    environment = {},
    folder = '.',
    log: givenLog = console.error,
    random = Math.random,
    ...given
  } = options;
  const log = unfailing(givenLog);
  const { clock = Date.now } = given;
  const settings = readSettings(gateway);
  const access = new Access(settings.keys, environment, host);
  const stores = await openStores(settings, folder, redisUrl, log);
  try {
    // The arbitrator would keep the total in memory. The ledger makes it last, and shares it.
    const { totalUsd, ...budget } = given.budget ?? {};
    const allowances: [string, Allowance][] = [
      ['total', { budgetUsd: totalUsd, period: 'ever' }],
      ['shadow', settings.shadow ?? { period: 'ever' }],
      ...access.clients.map((client): [string, Allowance] => [`key:${client.name}`, client]),
    ];
    const budgets = new Budgets(stores.ledger, allowances, clock, log);
    await budgets.statuses();

    const [metrics, books] = [new Metrics(), new Books(stores.tallies, clock, log)];
    const observer = new Observer(metrics, books, log, onDecision);
    const context = { settings, stores, budgets, metrics, observer, folder, log, random, encoderFor };
    const warmth = given.warmth ?? stores.warmth ?? memoryWarmth(clock);
    const wiring: ArbitratorOptions = { onWarning: log, ...given, budget, warmth };
    const direct = createArbitrator({ ...wiring, policy: undefined });
    const models = [given.premium, ...(given.economy ?? [])].map((model) => passThrough(model, direct));
    const plans = planRoutes({ options: wiring, policyPath }, settings.routes, folder);
    const routes = (await Promise.all(plans.map((plan) => createRoute(plan, context)))) as Service['routes'];
    const names = new ModelNames(routes, models, settings.aliases);
    const intake = new Intake(settings.maxBytesInFlight);
    const pool = models.map(({ premium }) => premium);
    return { ...context, pool, access, names, routes, books, intake, requests: new Activity(), draining: false };
  } catch (error) {
    stores.close();
    throw error;
  }
}

/** A log that fails leaves nowhere to say so, and must not stop a request. */
function unfailing(log: Log): Log {
  return (message) => void new Promise((done) => done(log(message))).catch(() => {});
}
