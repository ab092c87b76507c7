import type { ArbitratorOptions, Budget, Diversity, Policy, WarmthStore } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import { memoryBudget } from './cost/budget.ts';
import { OutputLengths } from './cost/estimate.ts';
import { baselineOf, memoryWarmth, type CacheHolder } from './cost/warmth.ts';
import { changesSinceTraining, checkPins } from './decision/pins.ts';
import { rulesOf, type Rules } from './decision/rules.ts';
import { modelExecutor, type Executor } from './live/executor.ts';
import { checkOptions } from './options.ts';
import { agreementPolicy } from './policies/agreement.ts';

/** Long enough for the longest answers that vendors stream. */
const DEADLINE_MS = 30 * 60_000;
// An economy model that hangs must leave the premium model time to answer.
const ECONOMY_TIMEOUT_MS = 3 * 60_000;
const ECONOMY_SHARE_OF_DEADLINE = 1 / 3;
const WARNING_INTERVAL_MS = 60_000;
const MAX_WARNING_TOPICS = 64;

export interface EngineOptions extends ArbitratorOptions {
  diversity: Diversity;
  /** Replaces how strategies are carried out. */
  executor?: Executor;
}

/** The options with their defaults, and what all steps share. */
export interface Setup extends Rules, Omit<EngineOptions, keyof Rules> {
  policy: Policy;
  /** How the models and guards differ from those that the policy was measured with. Any voids its certificate. */
  changesSinceTraining: string[];
  executor: Executor;
  warmth: WarmthStore;
  baseline: CacheHolder;
  outputLengths: OutputLengths;
  totalBudget: Budget | undefined;
  deadlineMs: number;
  economyTimeoutMs: number;
  clock: () => number;
  /** Reports a fault that the arbitrator worked around: at most once a minute for the words before its colon. */
  warn(message: string): void;
}

export function setUp(options: EngineOptions): Setup {
  checkOptions(options);
  const { budget = {}, clock = Date.now, policy = agreementPolicy({ parallel: options.parallel }) } = options;
  const rules = rulesOf(options);
  const setup: Setup = {
    ...options,
    ...rules,
    clock,
    policy,
    changesSinceTraining: changesSinceTraining(policy, rules),
    executor: options.executor ?? modelExecutor,
    warmth: options.warmth ?? memoryWarmth(clock),
    baseline: baselineOf(rules.premium),
    outputLengths: new OutputLengths(clock),
    totalBudget: budget.totalUsd === undefined ? undefined : memoryBudget(budget.totalUsd),
    deadlineMs: options.deadlineMs ?? DEADLINE_MS,
    economyTimeoutMs: options.deadlineMs ? options.deadlineMs * ECONOMY_SHARE_OF_DEADLINE : ECONOMY_TIMEOUT_MS,
    warn: throttled(options.onWarning, clock),
  };
  checkPins(policy, setup);
  if (setup.changesSinceTraining.length > 0)
    setup.warn(
      `The policy was measured with other settings, so it has no certificate here: ${setup.changesSinceTraining.join('; ')}`,
    );
  return setup;
}

function throttled(onWarning: EngineOptions['onWarning'], clock: () => number): Setup['warn'] {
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
