import {
  DaaError,
  emitAnswer,
  errorMessage,
  ModelError,
  type Answer,
  type CallRecord,
  type Delta,
  type Model,
  type ModelRequest,
  type RunProgress,
  type StepOptions,
} from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { ampleUsd } from '../cost/quote.ts';
import { Wallet } from '../cost/wallet.ts';
import { type CacheHolder } from '../cost/warmth.ts';
import { inspect } from '../decision/examine.ts';
import { obstacleTo } from '../decision/mask.ts';
import { StepFacts, type Conditions } from '../decision/step-facts.ts';
import { startStepSpan, type StepSpan } from '../spans.ts';
import { Caller, type CallResult } from './caller.ts';
import { callTogether, callWithFallbacks, isLastResort, type Order } from './dispatch.ts';
import { Lifetime } from './lifetime.ts';
import type { StepSetup } from './services.ts';

/** One step against real models: its facts, and the calls, budgets, deadline and stream that go with them. */
export class LiveStep implements Conditions {
  readonly setup: StepSetup;
  readonly options: StepOptions;
  readonly facts: StepFacts;
  readonly wallet: Wallet;
  readonly lifetime: Lifetime;
  readonly caller: Caller;
  readonly span: StepSpan = startStepSpan();
  /** The answers of `facts.prepaid`. */
  readonly early = new Map<Model, CallResult>();
  /** The models that could not be asked when the step began, with the reason. */
  readonly masked = new Map<string, string>();
  cachedTokens: ReadonlyMap<CacheHolder, number> = new Map();
  /** Set once the caller has been told whose answer it gets. */
  #isCommitted = false;

  constructor(setup: StepSetup, request: ModelRequest, options: StepOptions, run: RunProgress) {
    const { stepUsd = Infinity } = setup.budget ?? {};
    const shared = [setup.totalBudget, options.budget].filter((budget) => !!budget);
    this.setup = setup;
    this.options = options;
    this.wallet = new Wallet(Math.min(stepUsd, (run.budgetUsd ?? Infinity) - run.spentUsd), shared);
    this.facts = new StepFacts(setup, options.policy ?? setup.policy, new Prompt(request), run, this);
    this.lifetime = new Lifetime(setup.deadlineMs, options.signal);
    this.caller = new Caller(this.wallet, this.lifetime, this.span, setup.clock);
  }

  get availableUsd(): number {
    return this.wallet.availableUsd;
  }

  get stream(): Conditions['stream'] {
    if (this.#isCommitted) return 'begun';
    return this.options.onDelta ? 'waiting' : 'none';
  }

  obstacleTo(model: Model): string | undefined {
    return isLastResort(this, model) ? undefined : this.setup.health.get(model)?.obstacle;
  }

  expectedOutputTokens(model: Model): number {
    return this.setup.outputLengths.expected(model);
  }

  warmTokens(holder: CacheHolder): number {
    return this.cachedTokens.get(holder) ?? 0;
  }

  /** Reads the budgets. It comes before any call. */
  async open(): Promise<void> {
    this.lifetime.check();
    if (!this.wallet.capped) return;
    await this.lifetime.wait(() => this.wallet.refresh(ampleUsd(this.setup.pool.values(), this.facts.prompt)));
  }

  /** Calls models together. With `stream`, the first delta commits the step to that answer. */
  async call(
    models: readonly Model[],
    purpose: CallRecord['purpose'],
    { prompt = this.facts.prompt, stream = false, sample }: Partial<Order> & { stream?: boolean } = {},
  ): Promise<CallResult[]> {
    const { premium, fallbacks } = this.setup;
    const order = {
      purpose,
      prompt,
      sample,
      onDelta: stream && this.options.onDelta ? this.#emit.bind(this) : undefined,
    };
    const hasFallbacks = fallbacks.length > 0 && models.length === 1 && models[0] === premium;
    const results = await (hasFallbacks ? callWithFallbacks(this, order) : callTogether(this, models, order)).catch(
      (error: unknown) => {
        if (error instanceof DaaError && error.code === 'budget-exceeded')
          for (const model of models) this.facts.failures.set(model, error);
        throw error;
      },
    );
    results.forEach(({ error }, index) => error && this.facts.failures.set(models[index]!, error));
    return results;
  }

  /** Calls one model on a prompt of the arbitrator's or a verifier's making, and throws when it cannot answer. */
  async consult(
    model: Model,
    purpose: CallRecord['purpose'],
    prompt: Prompt,
    stream = false,
  ): Promise<CallResult & { answer: Answer }> {
    const obstacle = obstacleTo(this.facts, model, prompt);
    if (obstacle) throw new DaaError('model-failed', `${model.name} cannot be asked: ${obstacle}`);
    const { answer, error, record } = (await this.call([model], purpose, { prompt, stream }))[0]!;
    // A judge's own time limit is not the step's.
    if (error)
      throw error instanceof ModelError ? error : new DaaError('model-failed', error.message, { cause: error });
    // Thinking blocks are bound to their prompt, and this prompt never enters the history.
    return { record, answer: { ...answer, native: undefined } };
  }

  /** Turns a call's result into the step's next candidate. */
  async add(model: Model, { record, answer }: CallResult): Promise<void> {
    const { prompt, diversity } = this.facts;
    const warn = (error: unknown): void =>
      this.setup.warn(`An answer could not be read, so the premium model answers: ${errorMessage(error)}`);
    const read = (): ReturnType<typeof inspect> => inspect(answer, prompt.request, diversity, warn);
    const inspection = await (diversity.readAsync ? this.lifetime.wait(read) : read());
    const candidate = this.facts.add(model, record.purpose, inspection);
    if (candidate.fault) record.fault = candidate.fault;
    if (record.model !== model.name) candidate.fallback = record.model;
  }

  /** Hands the accepted answer to the caller's callbacks, unless it has been streamed. */
  deliver(model: string, answer: Answer, bestEffort = false): void {
    if (this.#isCommitted) return;
    this.#commit(model, bestEffort);
    if (this.options.onDelta) emitAnswer(answer, this.options.onDelta);
  }

  #commit(model: string, bestEffort = false): void {
    this.#isCommitted = true;
    this.options.onChosen?.(model, bestEffort);
  }

  #emit(model: string, delta: Delta): void {
    if (this.lifetime.isOver) return;
    if (!this.#isCommitted) this.#commit(model);
    this.options.onDelta?.(delta);
  }
}
