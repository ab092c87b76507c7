import {
  DaaError,
  errorMessage,
  messageOf,
  type DecisionRecord,
  type ModelRequest,
  type RunProgress,
  type StepOptions,
  type StepResult,
} from '@daa/spec';
import type { Autopilot } from '../autopilot/autopilot.ts';
import { noteWarmth } from '../cost/warmth.ts';
import { doubtAfterStep } from '../decision/doubt.ts';
import type { Answered } from '../decision/examine.ts';
import { errorOf, obstacleTo } from '../decision/mask.ts';
import type { Setup } from '../setup.ts';
import { endStepSpan } from '../spans.ts';
import { drive } from './drive.ts';
import { LiveStep } from './live-step.ts';
import { recordOf, type Served } from './record.ts';

/** A step that passed straight through has no candidate. */
type Outcome = Served & { candidate?: Answered };

export interface Engine {
  setup: Setup;
  autopilot: Autopilot;
}

/** Takes one step from its request to its result, reports it whether it succeeds or fails, and advances the run. */
export async function takeStep(
  { setup, autopilot }: Engine,
  request: ModelRequest,
  options: StepOptions,
  run: RunProgress,
  onRecord?: (record: DecisionRecord) => void,
): Promise<StepResult> {
  if (autopilot.loading) await autopilot.loading;
  const startedAt = setup.clock();
  const steered = options.model === undefined && !options.policy ? autopilot.steer(request) : undefined;
  const step = new LiveStep(setup, request, steered ? { ...options, policy: steered.policy } : options, { ...run });
  const report = ({ wallet, span }: LiveStep, record: DecisionRecord): void => {
    run.spentUsd += wallet.capped ? wallet.spentUsd : record.calls.reduce((sum, call) => sum + (call.costUsd ?? 0), 0);
    run.doubt = record.doubt ?? run.doubt;
    onRecord?.(record);
    endStepSpan(span, record);
    shielded(setup, 'onDecision', () => setup.onDecision?.(record));
    shielded(setup, 'onDecision', () => options.onDecision?.(record));
  };

  let served: Outcome;
  try {
    await step.open();
    served = await answer(step, setup, run);
    step.deliver(served.model, served.answer, served.bestEffort);
  } catch (error) {
    const record = recordOf(step, startedAt, undefined);
    if (steered) autopilot.abandon(steered, record);
    report(step, { ...record, error: error instanceof DaaError ? error.code : 'unexpected' });
    throw error;
  } finally {
    step.lifetime.close();
  }

  const record = recordOf(step, startedAt, served);
  report(step, record);
  const audit = steered && autopilot.finish(steered, { step, candidate: served.candidate!, record, run }, report);
  // A run's budget is for one step at a time, so there the audit cannot overlap the next.
  if (audit && run.budgetUsd !== undefined) await audit;
  run.step++;
  return {
    text: served.answer.text,
    toolCalls: served.answer.toolCalls,
    message: messageOf(served.answer),
    answer: served.answer,
    chosen: served.model,
    bestEffort: served.bestEffort === true,
    called: record.calls.map((call) => call.model),
    costUsd: record.costUsd,
    record,
  };
}

async function answer(step: LiveStep, { executor }: Setup, { doubt }: RunProgress): Promise<Outcome> {
  const { premium, economy, verifier, onEscalate, warmth, baseline } = step.setup;
  const { model: named } = step.options;
  if (named !== undefined) return { ...(await passThrough(step, named, 'requested')), doubt };
  if (economy.length === 0 && !verifier && !onEscalate)
    return { ...(await passThrough(step, premium.name, 'premium-only')), doubt };
  const { candidate, bestEffort } = await drive(step, executor);
  noteWarmth(warmth, baseline, step.facts.prompt, candidate.answer.usage);
  return {
    candidate,
    model: candidate.fallback ?? candidate.model,
    answer: candidate.answer,
    bestEffort,
    doubt: doubtAfterStep(step.facts, candidate),
  };
}

/** One call, with nothing decided, read or encoded. */
async function passThrough(step: LiveStep, name: string, reason: string): Promise<Pick<Served, 'model' | 'answer'>> {
  const { facts } = step;
  const model = step.setup.pool.get(name)!;
  const obstacle = obstacleTo(facts, model, facts.prompt, true);
  if (obstacle) {
    step.masked.set(name, obstacle);
    throw errorOf(facts, model, obstacle);
  }
  facts.decisions.push({ strategy: 'single', reason, models: [name] });
  const { answer, error, record } = (await step.call([model], 'answer', { stream: true }))[0]!;
  if (error) throw error;
  facts.decisions.push({ strategy: 'accept', reason, models: [name] });
  return { model: record.model, answer };
}

// An answer that has been paid for is not lost to a fault in a listener.
function shielded(setup: Setup, name: string, listener: () => unknown): void {
  const warn = (error: unknown): void => setup.warn(`${name} failed: ${errorMessage(error)}`);
  try {
    const returned = listener();
    if (returned instanceof Promise) returned.catch(warn);
  } catch (error) {
    warn(error);
  }
}
