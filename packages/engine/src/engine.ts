import {
  InputError,
  type Arbitrator,
  type Message,
  type ModelRequest,
  type Run,
  type RunOptions,
  type RunProgress,
  type StepOptions,
  type StepResult,
} from '@daa/spec';
import { Autopilot } from './autopilot/autopilot.ts';
import { Conversations } from './conversations.ts';
import { sumCosts } from './cost/estimate.ts';
import { checkPins } from './decision/pins.ts';
import { takeStep, type Engine } from './live/take-step.ts';
import { checkRequest, checkRunOptions, quoted, userMessage } from './options.ts';
import { setUp, type EngineOptions, type Setup } from './setup.ts';
import { withTrial } from './trial/with-trial.ts';

/** An arbitrator with no default parts. `createArbitrator` in `@daa/core` supplies them. */
export function createEngine(options: EngineOptions): Arbitrator {
  const setup = setUp(options);
  const engine = { setup, autopilot: new Autopilot(setup) };
  const conversations = new Conversations();
  const arbitrator: Omit<Arbitrator, 'trial'> = {
    async step(input, stepOptions = {}) {
      const request = typeof input === 'string' ? { messages: [userMessage(input)] } : input;
      checkStep(setup, request, stepOptions);
      const { messages } = request;
      const budgetUsd = setup.budget?.runUsd;
      const step = messages.reduce((turns, { role }) => turns + Number(role === 'assistant'), 0);
      if (budgetUsd === undefined && (stepOptions.model !== undefined || setup.economy.length === 0))
        return takeStep(engine, request, stepOptions, { step, spentUsd: 0, doubt: 0 });
      const progress: RunProgress = { ...conversations.recall(messages), step, budgetUsd };
      let result: StepResult | undefined;
      try {
        return (result = await takeStep(engine, request, stepOptions, progress));
      } finally {
        conversations.remember(messages, result?.message, { doubt: progress.doubt, spentUsd: progress.spentUsd });
      }
    },
    run: (runOptions = {}) => createRun(engine, runOptions),
    ...engine.autopilot.controls,
  };
  return withTrial(arbitrator, setup);
}

function createRun(engine: Engine, options: RunOptions): Run {
  const { setup } = engine;
  checkRunOptions(options);
  const { plannedSteps, budgetUsd = setup.budget?.runUsd, messages = [], ...settings } = options;
  const progress: RunProgress = { step: 0, plannedSteps, spentUsd: 0, budgetUsd, doubt: 0 };
  let history = messages;
  let costUsd: number | undefined = 0;
  let stepping = false;
  return {
    get messages() {
      return history;
    },
    get costUsd() {
      return costUsd;
    },
    async step(input = [], stepOptions = {}) {
      if (stepping) throw new InputError('A run takes one step at a time; wait for the last one, or start another run');
      const added = messagesOf(input);
      const request = { ...settings, messages: added.length > 0 ? [...history, ...added] : history };
      checkStep(setup, request, stepOptions);
      stepping = true;
      try {
        const result = await takeStep(engine, request, stepOptions, progress, (record) => {
          costUsd = sumCosts([costUsd, record.costUsd]);
        });
        // A step that fails leaves the history as it was, so it can be tried again.
        history = [...request.messages, result.message];
        return result;
      } finally {
        stepping = false;
      }
    },
  };
}

function messagesOf(input: string | readonly Message[]): readonly Message[] {
  if (typeof input === 'string') return [userMessage(input)];
  if (!Array.isArray(input)) throw new InputError('run.step: expected text or a list of messages');
  return input as readonly Message[];
}

function checkStep(setup: Setup, request: ModelRequest, { model, policy, run }: StepOptions): void {
  checkRequest(request);
  if (run !== undefined && typeof run !== 'string') throw new InputError('run: expected a name, as text');
  if (policy) checkPins(policy, setup);
  if (model !== undefined && !setup.pool.has(model))
    throw new InputError(`model: ${quoted([model])} is not in the pool, which holds ${quoted([...setup.pool.keys()])}`);
}
