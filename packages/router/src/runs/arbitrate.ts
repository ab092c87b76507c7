import { validate } from '@daa/io';
import { DaaError, errorMessage, InputError, textOf, type Message } from '@daa/spec';
import { z } from 'zod';
import { runDecider } from './decide.ts';
import { ladderPolicy, parseRunPolicy, type RunPolicy } from './policy-file.ts';
import { spentUsd, type GiveUpReason, type SeenAttempt } from './state.ts';

export interface AttemptContext {
  signal: AbortSignal | undefined;
  /** What is left of the task's budget. DAA cannot see inside an attempt, so the attempt must keep to it. */
  budgetUsd: number | undefined;
}

export interface CheckResult {
  passed: boolean;
  /** What is wrong, for the next attempt. */
  feedback?: string;
  /** What the check itself cost. */
  costUsd?: number;
}

export interface ArbitrateRunOptions<Result> {
  /** Names to try in order, with the premium model last. Give these or a `policy`. */
  models?: readonly string[];
  /** From `loadRunPolicy`. */
  policy?: RunPolicy;
  /** A trained policy reads its length. */
  task?: string | readonly Message[];
  /** Does the whole task with one model. DAA reads the result's `costUsd`, and `steps` as a count or a list. */
  attempt(model: string, feedback: string | undefined, context: AttemptContext): Result | Promise<Result>;
  /** A check that throws, as an assertion does, fails the attempt with the error's message. */
  check(result: Result): boolean | CheckResult | Promise<boolean | CheckResult>;
  /** For all the attempts and checks together. */
  budgetUsd?: number;
  signal?: AbortSignal;
  onAttempt?(attempt: RunAttempt<Result>): void;
  /** Uniform on [0, 1). */
  random?(): number;
}

export interface RunAttempt<Result> extends SeenAttempt {
  /** Left out when the attempt threw. */
  result?: Result;
  error?: unknown;
  feedback?: string;
  checkCostUsd: number;
  latencyMs: number;
}

interface RunBill<Result> {
  /** Every attempt and check. Undefined when an attempt did not say what it cost. */
  costUsd: number | undefined;
  attempts: RunAttempt<Result>[];
}

/** With no pass, `result` is the last one that an attempt returned, and has failed its check. */
export type ArbitratedRun<Result> = RunBill<Result> &
  (
    | { passed: true; result: Result; model: string; reason: 'passed' }
    | { passed: false; result: Result | undefined; model: string | undefined; reason: GiveUpReason | 'aborted' }
  );

const callable = z.custom((value) => typeof value === 'function', 'expected a function');
const optionsSchema = z.object({
  models: z.array(z.string()).min(1, 'is empty').optional(),
  attempt: callable,
  check: callable,
  budgetUsd: z.number().positive().optional(),
});
const amount = z.number().nonnegative();
const checkSchema = z.object({ passed: z.boolean(), feedback: z.string().optional(), costUsd: amount.optional() });
const usageSchema = z.object({
  costUsd: amount.optional().catch(undefined),
  steps: z
    .union([amount, z.array(z.unknown()).transform(({ length }) => length)])
    .optional()
    .catch(undefined),
});

/** The characters of what the user asked, without the system prompt. */
export function taskLengthOf(task: string | readonly Message[]): number {
  if (typeof task === 'string') return task.length;
  return task.reduce((length, message) => length + (message.role === 'user' ? textOf(message).length : 0), 0);
}

function policyOf({ models, policy }: Pick<ArbitrateRunOptions<unknown>, 'models' | 'policy'>): RunPolicy {
  if (policy && !models) return parseRunPolicy(policy, 'arbitrateRun: policy');
  if (!models || policy) throw new InputError('arbitrateRun: give either "models" or "policy"');
  return ladderPolicy(
    models.map((model) => ({ model })),
    models.at(-1)!,
  );
}

async function verdictOn<Result>(result: Result, options: ArbitrateRunOptions<Result>): Promise<CheckResult> {
  let verdict: unknown;
  try {
    verdict = await options.check(result);
  } catch (error) {
    return { passed: false, feedback: errorMessage(error) };
  }
  if (typeof verdict === 'boolean') return { passed: verdict };
  return validate(checkSchema, verdict, 'arbitrateRun: check must return true, false or { passed, feedback }');
}

async function makeAttempt<Result>(
  model: string,
  complaint: string | undefined,
  context: AttemptContext,
  options: ArbitrateRunOptions<Result>,
): Promise<RunAttempt<Result>> {
  const started = performance.now();
  const billOf = (source: unknown): Pick<RunAttempt<Result>, 'costUsd' | 'steps' | 'latencyMs'> => {
    const { costUsd, steps } = usageSchema.safeParse(source).data ?? {};
    return { costUsd, steps, latencyMs: performance.now() - started };
  };
  let result: Result;
  try {
    result = await options.attempt(model, complaint, context);
  } catch (error) {
    // Another model cannot mend the caller's own mistake.
    if (error instanceof DaaError && error.code === 'bad-input') throw error;
    return { model, passed: false, error, checkCostUsd: 0, ...billOf(error) };
  }
  const bill = billOf(result);
  const {
    passed,
    feedback,
    costUsd = 0,
  } = context.signal?.aborted ? { passed: false } : await verdictOn(result, options);
  return { model, result, passed, feedback, checkCostUsd: costUsd, ...bill };
}

/** Tries a task with cheap models first, checks each result, and escalates. It returns the result with its whole bill. */
export async function arbitrateRun<Result>(options: ArbitrateRunOptions<Result>): Promise<ArbitratedRun<Result>> {
  validate(optionsSchema, options, 'arbitrateRun');
  const policy = policyOf(options);
  const decide = runDecider(policy);
  const { signal, task, budgetUsd: wholeUsd = policy.budgetUsd } = options;
  const taskLength = task === undefined ? undefined : taskLengthOf(task);
  const lot = options.random?.() ?? Math.random();
  const attempts: RunAttempt<Result>[] = [];
  for (;;) {
    const checksUsd = attempts.reduce((sum, { checkCostUsd }) => sum + checkCostUsd, 0);
    const totalUsd = spentUsd(attempts) + checksUsd;
    const bill = { attempts, costUsd: Number.isFinite(totalUsd) ? totalUsd : undefined };
    const decision = decide({ taskLength, attempts, lot, budgetUsd: wholeUsd && wholeUsd - checksUsd });
    if (decision.action === 'accept') {
      const { result, model } = attempts[decision.attempt]!;
      return { passed: true, result: result as Result, model, reason: 'passed', ...bill };
    }
    if (decision.action === 'give-up' || signal?.aborted) {
      const last = attempts.findLast((attempt) => 'result' in attempt);
      const reason = decision.action === 'give-up' && !signal?.aborted ? decision.reason : 'aborted';
      return { passed: false, result: last?.result, model: last?.model, reason, ...bill };
    }
    const complaint = attempts.findLast(({ passed, feedback }) => !passed && feedback)?.feedback;
    const context = { signal, budgetUsd: wholeUsd && wholeUsd - totalUsd };
    const attempt = await makeAttempt(decision.model, complaint, context, options);
    attempts.push(attempt);
    options.onAttempt?.(attempt);
  }
}
