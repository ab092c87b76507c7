import { delimiter, isAbsolute, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { CheckResult } from '@daa/core';
import { runCommand, writeAtomically } from '@daa/io';
import { errorMessage, InputError, type DecisionRecord } from '@daa/spec';
import type { LoadedConfig } from '../../../config/load.ts';
import { note } from '../../../output.ts';
import { addToBill, emptyBill, type Bill } from '../bill.ts';
import type { ExecFlags } from '../define.ts';
import { launchFor } from '../launch.ts';
import { withOwnGateway } from '../own-gateway.ts';
import { NOT_FOUND, NOT_RUNNABLE, runProgram } from '../run-program.ts';
import { watchChanges, type AttemptChanges } from './changes.ts';
import { CHECK_SECONDS } from './define.ts';
import { NO_GIT_LOCATIONS } from './git.ts';
import { movedPath, withWorktree, type Checkout } from './worktree.ts';

export interface Job {
  command: readonly string[];
  flags: ExecFlags & { check: string };
  config: LoadedConfig;
  checkout: Checkout;
  /** A fresh copy of what was piped in. */
  input(): Readable | undefined;
  /** Where the next attempt's patch is kept. */
  nextPatchPath(): string;
  signal: AbortSignal;
}

export interface CommandAttempt extends Pick<Bill, 'costUsd' | 'steps' | 'latencyMs'> {
  model: string;
  verdict: CheckResult;
  changes?: AttemptChanges;
  patchPath?: string;
}

const FEEDBACK_MARK = '{feedback}';
const INTERRUPTED = 'It was interrupted.';

/** The variables that must change, because they lead into the checkout, as `PWD` does, and `PATH` under `npm exec`. */
function environmentIn(worktree: string, { root, prefix }: Checkout): NodeJS.ProcessEnv {
  const moved = (path: string): string => (isAbsolute(path) && movedPath(path, root, worktree)) || path;
  const changed = Object.entries(process.env)
    .map(([name, value = '']) => [name, value.split(delimiter).map(moved).join(delimiter)] as const)
    .filter(([name, value]) => name !== 'HOME' && value !== process.env[name]);
  return { ...Object.fromEntries(changed), ...NO_GIT_LOCATIONS, PWD: resolve(worktree, prefix) };
}

async function runAgent(
  { command, flags, config, signal, ...job }: Job,
  { model, feedback, budgetUsd }: { model: string; feedback: string; budgetUsd: number | undefined },
  env: NodeJS.ProcessEnv,
): Promise<{ bill: Bill; failure?: string }> {
  const [spent, overBudget] = [emptyBill(), new AbortController()];
  const onDecision = (record: DecisionRecord): void => {
    addToBill(spent, record);
    if (budgetUsd !== undefined && (spent.costUsd ?? Infinity) > budgetUsd) overBudget.abort();
    return config.options.onDecision?.(record);
  };
  const words = command.map((word) => word.replaceAll(FEEDBACK_MARK, () => feedback));
  const { result: status, bill } = await withOwnGateway(
    flags.config,
    { ...config, options: { ...config.options, onDecision } },
    model,
    async (url) => {
      signal.throwIfAborted();
      const launch = launchFor(words, url, { ...process.env, ...env, DAA_MODEL: model, DAA_FEEDBACK: feedback });
      return runProgram(launch, {
        cwd: env.PWD,
        stdoutToStderr: flags.json,
        input: job.input(),
        signal: overBudget.signal,
      });
    },
  );
  for (const notice of bill.notices) note(`daa: ${notice}`);
  if ([NOT_FOUND, NOT_RUNNABLE].includes(status) && bill.steps === 0)
    throw new InputError(`${command[0]} could not be run, so nothing was changed`);
  if (status === 0) return { bill };
  return { bill, failure: overBudget.signal.aborted ? 'It ran out of budget.' : `It ended with status ${status}.` };
}

async function runCheck({ flags, signal }: Job, env: NodeJS.ProcessEnv): Promise<CheckResult> {
  const { checkTimeout = CHECK_SECONDS } = flags;
  const timeoutMs = checkTimeout * 1000;
  const outcome = await runCommand(flags.check, '', { cwd: env.PWD, env, timeoutMs, signal }).catch(
    (error: unknown) => {
      if (!signal.aborted) throw error;
    },
  );
  if (!outcome) return { passed: false, feedback: INTERRUPTED };
  const { exitCode, output, timedOut } = outcome;
  if (exitCode === 0) return { passed: true };
  const cause = timedOut ? `did not finish in ${checkTimeout} seconds` : 'failed';
  // An argument or a variable cannot hold a zero byte.
  return { passed: false, feedback: `The check ${cause}.\n${output.replaceAll('\0', '')}`.trim() };
}

/** Runs the command with one model in a worktree of its own, then the check. Only the changes outlive the worktree. */
export function attemptCommand(
  job: Job,
  model: string,
  complaint?: string,
  budgetUsd?: number,
): Promise<CommandAttempt> {
  const { checkout, flags, config, signal } = job;
  const leaveOut = (flags.leaveOut ?? []).map((path) => join(checkout.prefix, path));
  const feedback = complaint === undefined ? '' : `An earlier attempt at this task was discarded. ${complaint}`;
  note(`daa: trying ${model}.`);
  return withWorktree(checkout, { leaveOut, signal }, async (worktree, scratch) => {
    const changesSince = await watchChanges(worktree, scratch);
    const env = environmentIn(worktree, checkout);
    const started = performance.now();
    const { bill, failure } = await runAgent(job, { model, feedback, budgetUsd }, env);
    const facts = { model, costUsd: bill.costUsd, steps: bill.steps, latencyMs: performance.now() - started };
    const failed = (cause: string): CheckResult => ({ passed: false, feedback: cause });

    // Taken before the check, whose own output is no part of the change.
    const changes = await changesSince().catch(errorMessage);
    if (typeof changes === 'string') return { ...facts, verdict: failed(`Its changes could not be read: ${changes}`) };
    const patchPath = changes.files.length > 0 ? job.nextPatchPath() : undefined;
    if (patchPath) await writeAtomically(patchPath, changes.patch);
    // A check that passed before the attempt would pass a cheap model that did nothing.
    const isIdle = !patchPath && model !== config.options.premium.name;
    const cause = signal.aborted ? INTERRUPTED : (failure ?? (isIdle ? 'It changed nothing.' : undefined));
    return { ...facts, changes, patchPath, verdict: cause ? failed(cause) : await runCheck(job, env) };
  });
}
