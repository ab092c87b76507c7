import { randomUUID } from 'node:crypto';
import { constants } from 'node:os';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { arbitrateRun, loadRunPolicy, type RunPolicy } from '@daa/core';
import { errorMessage, InputError, type Model } from '@daa/spec';
import type { LoadedConfig } from '../../../config/load.ts';
import { note } from '../../../output.ts';
import { SIGNAL_BASE } from '../run-program.ts';
import { applyChanges } from './apply.ts';
import { attemptCommand, type CommandAttempt, type Job } from './attempt.ts';
import { checkRecordingPath, recordTask } from './recording.ts';
import { describeAttempt, report } from './report.ts';
import { findCheckout, removeAbandonedWorktrees } from './worktree.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** Agents read far more than they write. */
const INPUT_PER_OUTPUT = 10;

async function ladderOf(
  flags: Job['flags'],
  { models, options: { economy = [], premium } }: LoadedConfig,
): Promise<{ names: string[]; choice: { models: string[] } | { policy: RunPolicy } }> {
  const priceOf = ({ price }: Model): number => (price ? INPUT_PER_OUTPUT * price.input + price.output : Infinity);
  const byPrice = [...economy.toSorted((first, second) => priceOf(first) - priceOf(second) || 0), premium];
  const policy = flags.policy === undefined ? undefined : await loadRunPolicy(flags.policy);
  const names = policy
    ? [...policy.ladder.map(({ model }) => model), policy.premium]
    : (flags.ladder?.split(',').map((name) => name.trim()) ?? byPrice.map(({ name }) => name));
  for (const name of names) {
    const model = models.find((each) => each.name === name);
    const known = models.map((each) => each.name).join(', ');
    if (!model) throw new InputError(`${flags.policy ?? '--ladder'}: "${name}" is not one of the models (${known})`);
    if (!model.price && (flags.record ?? flags.taskBudget ?? policy?.budgetUsd) !== undefined)
      throw new InputError(`${flags.config}: models.${name} needs a price, for a budget or a recording`);
  }
  return { names, choice: policy ? { policy } : { models: names } };
}

/** Keeps what is piped in, so that every attempt reads all of it. A terminal is left to the program. */
function sharedInput(): { copy(): Readable | undefined; text(): string; close(): void } {
  if (process.stdin.isTTY) return { copy: () => undefined, text: () => '', close() {} };
  const chunks: Buffer[] = [];
  process.stdin.on('data', (chunk: Buffer) => chunks.push(chunk));
  return {
    copy() {
      const copy = new PassThrough();
      for (const chunk of chunks) copy.write(chunk);
      return process.stdin.readableEnded ? copy.end() : process.stdin.pipe(copy);
    },
    text: () => Buffer.concat(chunks).toString(),
    close: () => void process.stdin.destroy(),
  };
}

/** Climbs the ladder with one worktree for each attempt, and applies the attempt that passes. */
export async function execWithCheck(command: string[], flags: Job['flags'], config: LoadedConfig): Promise<void> {
  if (flags.check.trim() === '') throw new InputError('--check: expected a command, such as "npm test"');
  if (flags.tryAll && flags.record === undefined) throw new InputError('--try-all needs --record');
  const { names, choice } = await ladderOf(flags, config);
  const checkout = await findCheckout(process.cwd());
  if (flags.record !== undefined) await checkRecordingPath(flags.record);
  await removeAbandonedWorktrees(checkout);

  const stop = new AbortController();
  const onSignal = (name: NodeJS.Signals): void => stop.abort(name);
  for (const name of STOP_SIGNALS) process.on(name, onSignal);
  const [input, attempts, id] = [sharedInput(), [] as CommandAttempt[], randomUUID().slice(0, 8)];
  const nextPatchPath = (): string => join(checkout.gitFolder, 'daa', `${id}-${attempts.length + 1}.patch`);
  const job: Job = { command, flags, config, checkout, input: () => input.copy(), nextPatchPath, signal: stop.signal };
  async function attempt(model: string, feedback?: string, budgetUsd?: number): Promise<CommandAttempt> {
    const made = await attemptCommand(job, model, feedback, budgetUsd).catch((cause: unknown) => {
      // A Ctrl-C also ends git. Any other fault here is the machine's, and another model would not mend it.
      throw stop.signal.aborted ? cause : new InputError(errorMessage(cause), { cause });
    });
    attempts.push(made);
    note(describeAttempt(made));
    return made;
  }

  try {
    // The prompt is taken to be the longest argument. Others may hold keys, and are not recorded.
    const prompt = command.reduce((longest, word) => (word.length > longest.length ? word : longest));
    const run = await arbitrateRun({
      ...choice,
      task: prompt,
      budgetUsd: flags.taskBudget,
      signal: stop.signal,
      // A recording's attempts must be independent, as a replay takes them to be.
      attempt: (model, feedback, { budgetUsd }) => attempt(model, flags.tryAll ? undefined : feedback, budgetUsd),
      check: ({ verdict }) => verdict,
    });
    for (const model of flags.tryAll ? new Set(names) : [])
      if (!stop.signal.aborted && !attempts.some((made) => made.model === model))
        await attempt(model).catch((error: unknown) => note(`daa: ${model}: ${errorMessage(error)}`));

    const ended = stop.signal.aborted ? ({ ...run, passed: false, reason: 'aborted' } as const) : run;
    const application = await applyChanges(checkout.root, (ended.passed && ended.result.changes?.files) || []);
    report(flags, ended, attempts, application);
    const stoppedBy = stop.signal.reason as NodeJS.Signals | undefined;
    const isDone = ended.passed && application.conflicts.length === 0;
    process.exitCode = isDone ? 0 : stoppedBy ? SIGNAL_BASE + constants.signals[stoppedBy] : 1;
    if (flags.record !== undefined && !stop.signal.aborted)
      await recordTask(flags.record, input.text() || prompt, attempts);
  } finally {
    input.close();
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
  }
}
