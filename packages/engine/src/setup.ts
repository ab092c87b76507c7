import {
  InputError,
  type ArbitratorOptions,
  type Budget,
  type Diversity,
  type Model,
  type Policy,
  type WarmthStore,
} from '@daa/spec';
import { memoryBudget } from './cost/budget.ts';
import { OutputLengths } from './cost/estimate.ts';
import { baselineOf, memoryWarmth, type CacheHolder } from './cost/warmth.ts';
import { checkOptions, checkPins } from './options.ts';
import { agreementPolicy } from './policies/agreement.ts';
import { modelExecutor, type Executor } from './step/executor.ts';

/** Long enough for the longest answers that vendors stream. */
const DEADLINE_MS = 30 * 60_000;
// An economy model that hangs must leave the premium model time to answer.
const ECONOMY_TIMEOUT_MS = 3 * 60_000;
const ECONOMY_SHARE_OF_DEADLINE = 1 / 3;
const DOUBT_THRESHOLD = 1;
const WARNING_INTERVAL_MS = 60_000;

export interface EngineOptions extends ArbitratorOptions {
  diversity: Diversity;
  /** Replaces how strategies are carried out. */
  executor?: Executor;
}

/** The options with their defaults, and what all steps share. */
export interface Setup extends Omit<EngineOptions, 'irreversibleTools'> {
  economy: readonly Model[];
  /** Every model by name, the premium one last. */
  pool: ReadonlyMap<string, Model>;
  policy: Policy;
  executor: Executor;
  warmth: WarmthStore;
  baseline: CacheHolder;
  outputLengths: OutputLengths;
  stepUsd: number | undefined;
  totalBudget: Budget | undefined;
  deadlineMs: number;
  economyTimeoutMs: number;
  doubtThreshold: number;
  irreversibleTools: ReadonlySet<string>;
  clock: () => number;
  /** Reports a fault that the arbitrator worked around, at most once a minute. */
  warn(message: string): void;
}

export function setUp(options: EngineOptions): Setup {
  checkOptions(options);
  const { premium, economy = [], budget = {}, clock = Date.now } = options;
  const pool = new Map<string, Model>();
  for (const model of [...economy, premium]) {
    if (pool.has(model.name))
      throw new InputError(`Arbitrator options: two models are named "${model.name}"; give each its own name`);
    pool.set(model.name, model);
  }
  let warnedAt = -Infinity;
  const setup: Setup = {
    ...options,
    economy: [...economy],
    pool,
    clock,
    policy: options.policy ?? agreementPolicy({ parallel: options.parallel }),
    executor: options.executor ?? modelExecutor,
    warmth: options.warmth ?? memoryWarmth(clock),
    baseline: baselineOf(premium),
    outputLengths: new OutputLengths(clock),
    stepUsd: budget.stepUsd,
    totalBudget: budget.totalUsd === undefined ? undefined : memoryBudget(budget.totalUsd),
    deadlineMs: options.deadlineMs ?? DEADLINE_MS,
    economyTimeoutMs: options.deadlineMs ? options.deadlineMs * ECONOMY_SHARE_OF_DEADLINE : ECONOMY_TIMEOUT_MS,
    doubtThreshold: options.doubtThreshold ?? DOUBT_THRESHOLD,
    irreversibleTools: new Set(options.irreversibleTools),
    warn(message) {
      if (clock() - warnedAt < WARNING_INTERVAL_MS) return;
      warnedAt = clock();
      process.emitWarning(message, 'DaaWarning');
    },
  };
  checkPins(setup.policy, setup);
  return setup;
}
