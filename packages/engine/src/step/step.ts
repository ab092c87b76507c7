import {
  DaaError,
  emitAnswer,
  InputError,
  ModelError,
  traceOf,
  type Answer,
  type CallRecord,
  type Candidate,
  type DecisionRecord,
  type Delta,
  type Encoding,
  type Model,
  type ModelRequest,
  type Policy,
  type RunProgress,
  type StepOptions,
  type Strategy,
  type Trace,
} from '@daa/spec';
import type { ErrorSignals } from '../agents/error-signals.ts';
import { estimateCost } from '../cost/estimate.ts';
import { Prompt } from '../cost/prompt.ts';
import { outputLimit, type Wallet } from '../cost/wallet.ts';
import { noteWarmth, type CacheHolder } from '../cost/warmth.ts';
import { examine, votersOf } from '../examine.ts';
import type { Setup } from '../setup.ts';
import { startStepSpan, type StepSpan } from '../spans.ts';
import { Ledger, overBudget, type Call, type CallResult } from './ledger.ts';
import { Lifetime } from './lifetime.ts';
import { inability } from './mask.ts';

const BUDGET_OBSTACLES = ['unaffordable', 'unpriced'];

export type Answered = Candidate & { answer: Answer };

export function isAnswered(candidate: Candidate | undefined): candidate is Answered {
  return candidate?.answer !== undefined;
}

/** One step in progress: what has been asked and answered, and what may still be. */
export class Step {
  readonly setup: Setup;
  readonly options: StepOptions;
  readonly policy: Policy;
  readonly prompt: Prompt;
  readonly run: RunProgress;
  readonly wallet: Wallet;
  readonly lifetime: Lifetime;
  readonly ledger: Ledger;
  readonly span: StepSpan = startStepSpan();
  readonly candidates: Candidate[] = [];
  readonly decisions: DecisionRecord['decisions'] = [];
  readonly masked = new Map<string, string>();
  /** Answers that came with a parallel fan-out, before the policy asked for them. */
  readonly early = new Map<Model, CallResult>();
  /** Drafts that the premium model confirmed. */
  readonly confirmed = new Set<Candidate>();
  signals?: ErrorSignals;
  warmTokens: ReadonlyMap<CacheHolder, number> = new Map();
  encoding?: Encoding;
  /** Whether the policy was asked, rather than passed over. */
  consulted = false;
  /** Set once the caller has been told whose answer it gets. */
  committed = false;
  readonly #failures = new Map<Model, DaaError>();
  #trace?: Trace;

  constructor(setup: Setup, request: ModelRequest, options: StepOptions, run: RunProgress, wallet: Wallet) {
    this.setup = setup;
    this.options = options;
    this.policy = options.policy ?? setup.policy;
    this.prompt = new Prompt(request);
    this.run = run;
    this.wallet = wallet;
    this.lifetime = new Lifetime(setup.deadlineMs, options.signal);
    this.ledger = new Ledger(wallet, this.lifetime, this.span, setup.clock);
  }

  get request(): ModelRequest {
    return this.prompt.request;
  }

  get trace(): Trace {
    return (this.#trace ??= traceOf(this.request));
  }

  get divergence(): number {
    // Each voter stands for its group, which a judge may have put it in.
    const readings = votersOf(this.candidates).map(({ group }) => this.candidates[group]!.reading);
    return readings.length < 2 ? 0 : this.setup.diversity.divergence(readings);
  }

  note(strategy: Strategy, reason: string, models: readonly string[]): void {
    this.decisions.push({ strategy, reason, models: [...models] });
  }

  samplesOf(model: Model): number {
    return this.candidates.filter((candidate) => candidate.model === model.name).length;
  }

  hasFailed(model: Model): boolean {
    return this.#failures.has(model);
  }

  expectedCostUsd(model: Model): number | undefined {
    if (!model.price) return undefined;
    const output = Math.min(this.setup.outputLengths.expected(model), outputLimit(model, this.prompt) ?? Infinity);
    return estimateCost(model, { prompt: this.prompt.tokens, warm: this.warmTokens.get(model) ?? 0, output });
  }

  /** Why the model cannot be asked now, if it cannot. */
  obstacle(model: Model, prompt = this.prompt): string | undefined {
    const isOwnPrompt = prompt === this.prompt;
    if (isOwnPrompt && this.early.has(model)) return undefined;
    const failure = this.#failures.get(model);
    if (failure)
      return failure instanceof ModelError && failure.fault === 'context-overflow' ? 'context-window' : 'failed';
    const sample = isOwnPrompt ? this.samplesOf(model) : 0;
    // Only another model's word could stand in for the premium model's.
    if (sample > 0 && this.hasFailed(this.setup.premium)) return 'answered';
    let obstacle = inability(model, prompt, sample, this.#isLastResort(model));
    if (!obstacle && this.wallet.capped && !model.price) obstacle = 'unpriced';
    if (!obstacle && this.wallet.leastUsd(model, prompt) > this.wallet.remainingUsd) obstacle = 'unaffordable';
    if (obstacle && isOwnPrompt && sample === 0) this.masked.set(model.name, obstacle);
    return obstacle;
  }

  /** Whether the request itself is beyond the model, as opposed to an outage or a lack of money. */
  isBeyond(model: Model): boolean {
    const obstacle = this.obstacle(model);
    return obstacle !== undefined && obstacle !== 'failed' && !BUDGET_OBSTACLES.includes(obstacle);
  }

  /** The error to give for a model that could not answer. */
  errorOf(model: Model): DaaError {
    const failure = this.#failures.get(model);
    if (failure) return failure;
    const obstacle = this.obstacle(model);
    if (obstacle === undefined || BUDGET_OBSTACLES.includes(obstacle)) return overBudget([model], this.wallet);
    return new InputError(`${model.name} cannot take this request: ${obstacle}`);
  }

  /** Calls models together. With `stream`, the first delta commits the step to that answer. */
  async call(
    models: readonly Model[],
    purpose: CallRecord['purpose'],
    { prompt = this.prompt, stream = false } = {},
  ): Promise<CallResult[]> {
    const calls = models.map((model, index): Call => {
      const alsoAsked = models.slice(0, index).filter((other) => other === model).length;
      return {
        model,
        prompt,
        purpose,
        sample: prompt === this.prompt ? this.samplesOf(model) + alsoAsked : 0,
        onDelta: stream && this.options.onDelta ? (delta) => this.#emit(model.name, delta) : undefined,
        timeoutMs: this.#isLastResort(model) ? undefined : this.setup.economyTimeoutMs,
      };
    });
    const results = await this.ledger.call(calls);
    results.forEach(({ answer, error }, index) => {
      const model = models[index]!;
      if (error) this.#failures.set(model, error);
      else if (prompt === this.prompt) this.#learnCosts(model, answer);
    });
    return results;
  }

  /** Calls one model on a prompt of the arbitrator's or a verifier's making, and throws when it cannot answer. */
  async consult(
    model: Model,
    purpose: CallRecord['purpose'],
    prompt: Prompt,
    stream = false,
  ): Promise<CallResult & { answer: Answer }> {
    const obstacle = this.obstacle(model, prompt);
    if (obstacle) throw new DaaError('model-failed', `${model.name} cannot be asked: ${obstacle}`);
    const { answer, error, record } = (await this.call([model], purpose, { prompt, stream }))[0]!;
    // A judge's own time limit is not the step's.
    if (error)
      throw error instanceof ModelError ? error : new DaaError('model-failed', error.message, { cause: error });
    // Thinking blocks are bound to their prompt, and this prompt never enters the history.
    return { record, answer: { ...answer, native: undefined } };
  }

  /** Turns a call's result into the step's next candidate. */
  add({ record, answer }: CallResult): Candidate {
    const { request, candidates, setup } = this;
    const candidate = examine({
      model: record.model,
      answer,
      request,
      earlier: candidates,
      diversity: setup.diversity,
    });
    if (candidate.fault) record.fault = candidate.fault;
    candidates.push(candidate);
    return candidate;
  }

  /** Hands the accepted answer to the caller's callbacks, unless it has been streamed. */
  deliver(model: string, answer: Answer): void {
    if (this.committed) return;
    this.#commit(model);
    if (this.options.onDelta) emitAnswer(answer, this.options.onDelta);
  }

  #commit(model: string): void {
    this.committed = true;
    this.options.onChosen?.(model);
  }

  #emit(model: string, delta: Delta): void {
    if (this.lifetime.isOver) return;
    if (!this.committed) this.#commit(model);
    this.options.onDelta?.(delta);
  }

  #isLastResort(model: Model): boolean {
    return model === this.setup.premium || model.name === this.options.model;
  }

  #learnCosts(model: Model, { usage }: Answer): void {
    if (this.setup.economy.length === 0) return;
    this.setup.outputLengths.add(model, usage);
    noteWarmth(this.setup.warmth, model, this.prompt, usage);
  }
}
