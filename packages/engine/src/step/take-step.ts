import {
  DaaError,
  errorMessage,
  messageOf,
  type Budget,
  type DecisionRecord,
  type ModelRequest,
  type RunProgress,
  type StepOptions,
  type StepResult,
} from '@daa/spec';
import { DOUBT_OF_ERROR_SIGNAL, doubtOfAnswer } from '../agents/doubt.ts';
import { readErrorSignals } from '../agents/error-signals.ts';
import { memoryBudget } from '../cost/budget.ts';
import { Wallet } from '../cost/wallet.ts';
import { noteWarmth } from '../cost/warmth.ts';
import { votersOf, votesFor } from '../examine.ts';
import type { Setup } from '../setup.ts';
import { endStepSpan } from '../spans.ts';
import { arbitrate } from './loop.ts';
import { observe } from './observe.ts';
import { recordOf, type Choice } from './record.ts';
import { isVouchedFor } from './settle.ts';
import { Step, type Answered } from './step.ts';

/** The run that a step belongs to. */
export interface StepContext {
  progress: RunProgress;
  budget: Budget | undefined;
  /** Called when the step ends, also when it fails. */
  onRecord?: (record: DecisionRecord) => void;
}

/** Takes one step from its request to its result, and reports it whether it succeeds or fails. */
export async function takeStep(
  setup: Setup,
  request: ModelRequest,
  options: StepOptions,
  context: StepContext,
): Promise<StepResult> {
  const startedAt = setup.clock();
  const wallet = new Wallet(
    [setup.stepUsd === undefined ? undefined : memoryBudget(setup.stepUsd), context.budget].filter((own) => !!own),
    [setup.totalBudget, options.budget].filter((shared) => !!shared),
  );
  const step = new Step(setup, request, options, { ...context.progress }, wallet);
  let choice: Choice & { doubt: number };
  try {
    step.lifetime.check();
    if (wallet.capped) await step.lifetime.guard(() => wallet.refresh());
    choice = await (options.model === undefined ? choose(step) : passThrough(step, options.model));
    step.deliver(choice.model, choice.answer);
  } catch (error) {
    const code = error instanceof DaaError ? error.code : 'unexpected';
    report(step, context, { ...recordOf(step, startedAt, undefined), error: code });
    throw error;
  } finally {
    step.lifetime.close();
  }

  const { answer, model, doubt } = choice;
  const record = recordOf(step, startedAt, choice);
  record.doubt = doubt;
  if (step.consulted) shielded(step, 'The policy', () => step.policy.learn?.(observe(step), record));
  report(step, context, record);
  return {
    text: answer.text,
    toolCalls: answer.toolCalls,
    message: messageOf(answer),
    answer,
    chosen: model,
    bestEffort: record.bestEffort === true,
    called: record.calls.map((call) => call.model),
    costUsd: record.costUsd,
    record,
  };
}

async function choose(step: Step): Promise<Choice & { doubt: number }> {
  const { premium, economy, verifier, onEscalate, diversity, warmth, baseline } = step.setup;
  if (economy.length === 0 && !verifier && !onEscalate) return passThrough(step, premium.name, 'premium-only');
  step.signals = readErrorSignals(step.request.messages, diversity);
  // Where every step so far was vouched for, a review has nothing to find.
  if (step.signals.fruitless.size > 0 && step.run.doubt > 0) step.run.doubt += DOUBT_OF_ERROR_SIGNAL;
  const candidate = await arbitrate(step);
  noteWarmth(warmth, baseline, step.prompt, candidate.answer.usage);
  return { model: candidate.model, answer: candidate.answer, doubt: doubtAfter(step, candidate) };
}

/** One call, with nothing read, compared or encoded. */
async function passThrough(step: Step, name: string, reason = 'requested'): Promise<Choice & { doubt: number }> {
  const model = step.setup.pool.get(name)!;
  if (step.obstacle(model)) throw step.errorOf(model);
  step.note('single', reason, [name]);
  const { answer, error } = (await step.call([model], 'answer', { stream: true }))[0]!;
  if (error) throw error;
  step.note('accept', reason, [name]);
  return { model: name, answer, doubt: step.run.doubt };
}

function doubtAfter(step: Step, candidate: Answered): number {
  if (step.ledger.calls.some(({ purpose, fault }) => purpose === 'review' && !fault)) return 0;
  if (isVouchedFor(step, candidate)) return step.run.doubt;
  const votes = votesFor(candidate, step.candidates);
  return step.run.doubt + doubtOfAnswer(votes, votersOf(step.candidates).length - votes);
}

function report(step: Step, context: StepContext, record: DecisionRecord): void {
  context.onRecord?.(record);
  endStepSpan(step.span, record);
  shielded(step, 'onDecision', () => step.setup.onDecision?.(record));
  shielded(step, 'onDecision', () => step.options.onDecision?.(record));
}

// An answer that has been paid for is not lost to a fault in a listener.
function shielded(step: Step, name: string, listener: () => unknown): void {
  const warn = (error: unknown): void => step.setup.warn(`${name} failed: ${errorMessage(error)}`);
  try {
    const returned = listener();
    if (returned instanceof Promise) returned.catch(warn);
  } catch (error) {
    warn(error);
  }
}
