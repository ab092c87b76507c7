import { join, resolve } from 'node:path';
import { createArbitrator, createDiversity, memoryWarmth } from '@daa/core';
import { InputError, type Arbitrator, type ArbitratorOptions, type Encoder, type Model, type Policy } from '@daa/spec';
import { Activity } from './activity.ts';
import { Access } from './http/access.ts';
import { RecordingFile } from './learning/recording-file.ts';
import { Sampler } from './learning/sampler.ts';
import { Steering } from './learning/steering.ts';
import { ModelNames } from './model-names.ts';
import { Metrics } from './observe/metrics.ts';
import {
  readSettings,
  type Allowance,
  type Environment,
  type GatewaySettings,
  type Log,
  type Settings,
} from './settings.ts';
import { Budgets } from './state/budgets.ts';
import { localStores } from './state/local.ts';
import type { Stores } from './state/stores.ts';

export interface GatewayOptions extends ArbitratorOptions {
  gateway?: GatewaySettings;
  /** 127.0.0.1 by default. Any address but loopback needs a client key. */
  host?: string;
  /** 8787 by default. 0 takes a free port. */
  port?: number;
  /** A policy file, which is loaded again whenever it changes. */
  policyPath?: string;
  /** Finds the encoder that a policy names, when `encoder` is not set. The lexical one needs no finding. */
  encoderFor?: (id: string) => Promise<Encoder | undefined>;
  /** Where replicas share their state. */
  redisUrl?: string;
  /** Where the client keys are read from, such as `process.env`. */
  environment?: Environment;
  /** The folder that relative paths in `gateway` start from. */
  folder?: string;
  log?: Log;
  /** Draws the samples. Uniform on [0, 1). */
  random?: () => number;
}

/** The parts that the routes share. */
export interface Service {
  settings: Settings;
  access: Access;
  names: ModelNames;
  premium: Model;
  /** Has no trained policy. */
  arbitrator: Arbitrator;
  stores: Stores;
  budgets: Budgets;
  steering: Steering;
  sampler: Sampler;
  metrics: Metrics;
  /** Called by the gateway, not the arbitrator, since only the gateway knows what a step saved. */
  onDecision: ArbitratorOptions['onDecision'];
  requests: Activity;
  log: Log;
  draining: boolean;
}

export async function createService(options: GatewayOptions & { host: string }): Promise<Service> {
  const {
    gateway,
    host,
    port,
    policy,
    policyPath,
    encoderFor,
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
  const pool = [given.premium, ...(given.economy ?? [])];
  const names = new ModelNames(pool, settings.aliases);
  const recording = await prepareShadow(settings, given, folder, log);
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
    await budgets.standings();

    const diversity = given.diversity ?? createDiversity();
    const wiring = { ...given, budget, diversity, warmth: given.warmth ?? stores.warmth ?? memoryWarmth(given.clock) };
    const arbitrator = createArbitrator(wiring);
    const steering = new Steering({
      settings,
      ledger: stores.ledger,
      log,
      policyPath,
      arbitratorFor: arbitratorMaker(wiring, encoderFor),
    });
    await steering.start(policy);

    const metrics = new Metrics();
    const shared = { settings, premium: given.premium, arbitrator, budgets, steering, metrics, onDecision, log };
    const sampler = new Sampler({
      ...shared,
      diversity,
      economy: given.economy ?? [],
      recording,
      random,
    });
    return { ...shared, access, names, stores, sampler, requests: new Activity(), draining: false };
  } catch (error) {
    stores.close();
    throw error;
  }
}

/** Policies come and go, but an encoder may hold a model in memory, so each is made once. */
function arbitratorMaker(
  wiring: ArbitratorOptions,
  encoderFor: GatewayOptions['encoderFor'],
): (policy: Policy) => Promise<Arbitrator> {
  const encoders = new Map<string | undefined, Encoder | undefined>();
  return async (policy) => {
    const id = policy.pins?.encoder;
    if (id !== undefined && !wiring.encoder && !encoders.has(id)) encoders.set(id, await encoderFor?.(id));
    return createArbitrator({ ...wiring, policy, encoder: wiring.encoder ?? encoders.get(id) });
  };
}

async function prepareShadow(
  { shadow, stateFolder }: Settings,
  { premium, economy = [] }: ArbitratorOptions,
  folder: string,
  log: Log,
): Promise<RecordingFile | undefined> {
  if (!shadow) return undefined;
  if (economy.length === 0) throw new InputError('gateway: shadow: needs at least one economy model');
  const unpriced = [premium, ...economy].find(({ price }) => !price);
  if (unpriced) throw new InputError(`gateway: shadow: needs a price for every model, and "${unpriced.name}" has none`);
  if (!shadow.recordPrompts) {
    log('Shadow mode counts agreement and writes no recording. Training needs one: set gateway.shadow.recordPrompts.');
    return undefined;
  }
  const recording = new RecordingFile(resolve(folder, shadow.recording ?? join(stateFolder, 'shadow.jsonl')), log);
  await recording.check();
  log(`Shadow mode records prompts and answers in ${recording.path}.`);
  return recording;
}
