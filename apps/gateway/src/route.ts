import { join, parse, resolve } from 'node:path';
import { createArbitrator, createDiversity } from '@daa/core';
import { Journal } from '@daa/io';
import {
  InputError,
  type Arbitrator,
  type ArbitratorOptions,
  type Encoder,
  type Model,
  type ModelRequest,
  type Policy,
  type RecordedQuestion,
  type StepOptions,
  type StepResult,
} from '@daa/spec';
import type { Client } from './http/access.ts';
import { Sampler } from './learning/sampler.ts';
import { Steering, type Mode } from './learning/steering.ts';
import { DEFAULT_ROUTE } from './model-names.ts';
import type { Metrics } from './observe/metrics.ts';
import type { Observer } from './observe/observer.ts';
import type { GatewayOptions } from './options.ts';
import type { Log, Settings } from './settings.ts';
import type { Budgets } from './state/budgets.ts';
import { storeOfRoute, type Stores } from './state/stores.ts';

/** What a model's name in a request leads to: a route, or one model that is passed through. */
export interface Target {
  readonly name: string;
  /** The model that answers when in doubt. */
  readonly premium: Model;
  readonly mode: Mode | 'pass-through';
  /** `options` already hold the client's budget. */
  step(request: ModelRequest, options: StepOptions, client: Client): Promise<StepResult>;
}

/** An arbitrated model, with its own pool, policy and bound. */
export interface Route extends Target {
  readonly mode: Mode;
  /** The one that now serves. */
  readonly arbitrator: Arbitrator;
  readonly steering: Steering;
  readonly sampler: Sampler;
  /** Called every second. It never rejects. */
  refresh(): Promise<void>;
}

export interface RoutePlan {
  name: string;
  options: ArbitratorOptions;
  policyPath: string | undefined;
}

/** What all routes share. */
export interface RouteContext extends Pick<GatewayOptions, 'encoderFor'> {
  settings: Settings;
  stores: Stores;
  budgets: Budgets;
  metrics: Metrics;
  observer: Observer;
  folder: string;
  log: Log;
  random: () => number;
}

export async function createRoute({ name, options, policyPath }: RoutePlan, context: RouteContext): Promise<Route> {
  const { settings, stores, folder, log, encoderFor } = context;
  const { policy, premium, economy = [], diversity = createDiversity() } = options;
  const recording = prepareShadow(name, settings, options, folder, log);
  const wiring = {
    ...options,
    policy: undefined,
    diversity,
    store: storeOfRoute(name, stores),
    audit: { ...settings.audit, ...options.audit },
    random: context.random,
  };
  const arbitrator = createArbitrator(wiring);
  const arbitratorFor = arbitratorMaker(wiring, encoderFor);
  const steering = new Steering({ settings, untrained: arbitrator, log, policyPath, arbitratorFor });
  await steering.start(policy);
  const sampler = new Sampler({
    ...context,
    route: name,
    arbitrator,
    premium,
    economy,
    diversity,
    recording,
  });
  return {
    name,
    premium,
    steering,
    sampler,
    get mode() {
      return steering.mode;
    },
    get arbitrator() {
      return steering.arbitrator;
    },
    refresh: () => steering.refresh(),
    async step(request, stepOptions, client) {
      const { mode, loaded } = steering;
      const options = mode === 'shadow' ? { ...stepOptions, model: premium.name } : stepOptions;
      const result = await steering.arbitrator.step(request, options);
      // Training needs more questions, so the recording goes on. Escalated steps would skew it towards hard ones.
      const needsRecording = mode === 'shadow' || mode === 'drift' || loaded?.startsAtTop;
      if (needsRecording && result.called.length === 1) sampler.shadow(request, result, client.name);
      return result;
    },
  };
}

export function passThrough(model: Model, arbitrator: Arbitrator): Target {
  return {
    name: model.name,
    premium: model,
    mode: 'pass-through',
    step: (request, options) => arbitrator.step(request, { ...options, model: model.name }),
  };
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

function prepareShadow(
  route: string,
  { shadow, stateFolder }: Settings,
  { premium, economy = [] }: ArbitratorOptions,
  folder: string,
  log: Log,
): Journal<RecordedQuestion> | undefined {
  if (!shadow) return undefined;
  if (economy.length === 0) throw new InputError('gateway: shadow: needs at least one economy model');
  const unpriced = [premium, ...economy].find(({ price }) => !price);
  if (unpriced) throw new InputError(`gateway: shadow: needs a price for every model, and "${unpriced.name}" has none`);
  if (!shadow.recordPrompts) {
    log('Shadow mode counts agreement and writes no recording. Training needs one: set gateway.shadow.recordPrompts.');
    return undefined;
  }
  const { dir, name, ext } = parse(resolve(folder, shadow.recording ?? join(stateFolder, 'shadow.jsonl')));
  const path = join(dir, `${name}${route === DEFAULT_ROUTE ? '' : `-${route}`}${ext}`);
  const onRepair = (): void => log(`${path}: removed a half-written last line.`);
  const recording = new Journal<RecordedQuestion>(path, { kind: 'a recording', firstKey: 'id', onRepair });
  recording.open();
  log(`Shadow mode records prompts and answers in ${recording.path}.`);
  return recording;
}
