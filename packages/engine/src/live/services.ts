import type { ArbitratorOptions, Budget, Model, Policy, WarmthStore } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import { memoryBudget } from '../cost/budget.ts';
import { OutputLengths } from '../cost/estimate.ts';
import { baselineOf, memoryWarmth, type CacheHolder } from '../cost/warmth.ts';
import type { Rules } from '../decision/rules.ts';
import { Health } from './health.ts';

/** Long enough for the longest answers that vendors stream. */
const DEADLINE_MS = 30 * 60_000;
// An economy model that hangs must leave the premium model time to answer.
const ECONOMY_TIMEOUT_MS = 3 * 60_000;
const ECONOMY_SHARE_OF_DEADLINE = 1 / 3;
const WARNING_INTERVAL_MS = 60_000;
const MAX_WARNING_TOPICS = 64;

/** What all of an arbitrator's live steps share. */
export interface Services {
  fallbacks: readonly Model[];
  /** For each model that another could stand in for. */
  health: ReadonlyMap<Model, Health>;
  warmth: WarmthStore;
  baseline: CacheHolder;
  outputLengths: OutputLengths;
  totalBudget: Budget | undefined;
  deadlineMs: number;
  economyTimeoutMs: number;
  clock: () => number;
  /** Reports a fault that the arbitrator worked around: at most once a minute for the words before its colon. */
  warn: (message: string) => void;
}

export interface StepSetup extends Rules, Services, Omit<ArbitratorOptions, keyof Rules | keyof Services> {
  policy: Policy;
}

export function servicesOf(options: ArbitratorOptions): Services {
  const { premium, economy = [], fallbacks = [], judge, budget = {}, deadlineMs, clock = Date.now } = options;
  const warn = throttled(options.onWarning, clock);
  const replaceable = [
    ...economy,
    ...(judge && judge !== premium ? [judge] : []),
    ...(fallbacks.length > 0 ? [premium, ...fallbacks] : []),
  ];
  return {
    fallbacks,
    health: new Map(replaceable.map((model) => [model, new Health(model, warn)])),
    warmth: options.warmth ?? memoryWarmth(clock),
    baseline: baselineOf(premium),
    outputLengths: new OutputLengths(clock),
    totalBudget: budget.totalUsd === undefined ? undefined : memoryBudget(budget.totalUsd),
    deadlineMs: deadlineMs ?? DEADLINE_MS,
    economyTimeoutMs: deadlineMs ? deadlineMs * ECONOMY_SHARE_OF_DEADLINE : ECONOMY_TIMEOUT_MS,
    clock,
    warn,
  };
}

function throttled(onWarning: ArbitratorOptions['onWarning'], clock: () => number): Services['warn'] {
  const warnedAt = new LRUCache<string, number>({ max: MAX_WARNING_TOPICS });
  const emit = (message: string): void => process.emitWarning(message, 'DaaWarning');
  return (message) => {
    const topic = message.split(':', 1)[0]!;
    if (clock() - (warnedAt.get(topic) ?? -Infinity) < WARNING_INTERVAL_MS) return;
    warnedAt.set(topic, clock());
    if (onWarning) new Promise((resolve) => resolve(onWarning(message))).catch(() => emit(message));
    else emit(message);
  };
}
