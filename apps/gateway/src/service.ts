import { resolve } from 'node:path';
import { createArbitrator, memoryWarmth } from '@daa/core';
import type { ArbitratorOptions } from '@daa/spec';
import { Activity } from './activity.ts';
import { Access } from './http/access.ts';
import { DEFAULT_ROUTE, ModelNames } from './model-names.ts';
import { Metrics } from './observe/metrics.ts';
import type { GatewayOptions } from './options.ts';
import { createRoute, passThrough, type Route, type RouteContext } from './route.ts';
import { readSettings, type Allowance } from './settings.ts';
import { Budgets } from './state/budgets.ts';
import { localStores } from './state/local.ts';

/** The parts that the endpoints share. */
export interface Service extends RouteContext {
  access: Access;
  names: ModelNames;
  /** The first is `daa`. */
  routes: [Route, ...Route[]];
  requests: Activity;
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
    log = console.error,
    random = Math.random,
    ...given
  } = options;
  const settings = readSettings(gateway);
  const access = new Access(settings.keys, environment, host);
  const stores = redisUrl
    ? await (await import('./state/redis.ts')).redisStores(redisUrl, settings, log)
    : localStores(resolve(folder, settings.stateFolder, 'ledger.db'), settings);
  try {
    // The arbitrator would keep the total in memory. The ledger makes it last, and shares it.
    const { totalUsd, ...budget } = given.budget ?? {};
    const allowances: [string, Allowance][] = [
      ['total', { budgetUsd: totalUsd, period: 'ever' }],
      ['shadow', settings.shadow ?? { period: 'ever' }],
      ...access.clients.map((client): [string, Allowance] => [`key:${client.name}`, client]),
    ];
    const budgets = new Budgets(stores.ledger, allowances, given.clock ?? Date.now, log);
    await budgets.statuses();

    const context = { settings, stores, budgets, metrics: new Metrics(), folder, log, random, encoderFor, onDecision };
    const warmth = given.warmth ?? stores.warmth ?? memoryWarmth(given.clock);
    const wiring: ArbitratorOptions = { ...given, budget, warmth };
    const direct = createArbitrator({ ...wiring, policy: undefined });
    const models = [given.premium, ...(given.economy ?? [])].map((model) => passThrough(model, direct));
    const routes: Service['routes'] = [
      await createRoute({ name: DEFAULT_ROUTE, options: wiring, policyPath }, context),
    ];
    const names = new ModelNames(routes, models, settings.aliases);
    return { ...context, access, names, routes, requests: new Activity(), draining: false };
  } catch (error) {
    stores.close();
    throw error;
  }
}
