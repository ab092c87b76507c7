import {
  costOf,
  DaaError,
  errorMessage,
  ModelError,
  usageOf,
  withToolUsesLimited,
  type Answer,
  type CallRecord,
  type Delta,
  type Model,
  type Reservation,
} from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import { leastUsd, overBudget, quote, type Quote } from '../cost/quote.ts';
import type { Wallet } from '../cost/wallet.ts';
import { traceCall, type StepSpan } from '../spans.ts';
import type { Lifetime } from './lifetime.ts';

/** How long a call waits, at first and at most, before it looks again at a budget that others' holds have filled. */
const HOLD_WAIT_MS = { first: 2, most: 100 };

export interface Call {
  model: Model;
  prompt: Prompt;
  purpose: CallRecord['purpose'];
  sample: number;
  onDelta?: (delta: Delta) => void;
  timeoutMs?: number;
  /** Replaces the model's own. */
  generate?: Model['generate'];
}

export type CallResult = { record: CallRecord } & (
  { answer: Answer; error?: undefined } | { answer?: undefined; error: DaaError }
);

/** Makes every model call of a step, so that none escapes the budgets, the deadline or the bill. */
export class Caller {
  /** In the order called. */
  readonly calls: CallRecord[] = [];
  readonly #wallet: Wallet;
  readonly #lifetime: Lifetime;
  readonly #span: StepSpan;
  readonly #clock: () => number;

  constructor(wallet: Wallet, lifetime: Lifetime, span: StepSpan, clock: () => number) {
    this.#wallet = wallet;
    this.#lifetime = lifetime;
    this.#span = span;
    this.#clock = clock;
  }

  /** Reserves for all of the calls at once, and makes them together. If they do not fit, none is made. */
  async call(calls: readonly Call[]): Promise<CallResult[]> {
    this.#lifetime.check();
    const { quotes, reservation } = this.#wallet.capped
      ? await this.#reserve(calls)
      : { quotes: quote(calls, this.#wallet), reservation: undefined };
    const results = await Promise.all(calls.map((call, index) => this.#generate(call, quotes[index]!)));
    if (reservation) {
      // An estimate misses output that was never seen, such as a dropped stream's reasoning, so the whole hold is kept.
      const spentUsd = results.reduce(
        (sum, { record }, index) =>
          sum + (record.estimated ? quotes[index]!.mostUsd : (record.costUsd ?? quotes[index]!.mostUsd)),
        0,
      );
      await this.#lifetime.wait(() => reservation.settle(spentUsd)).catch(() => undefined);
    }
    this.#lifetime.check();
    return results;
  }

  /** Where concurrent steps hold the money, it waits for them to settle, for as long as the calls could then fit. */
  async #reserve(calls: readonly Call[]): Promise<{ quotes: Quote[]; reservation: Reservation }> {
    const wallet = this.#wallet;
    let isLastTry = false;
    for (let waitMs = HOLD_WAIT_MS.first; ; waitMs = Math.min(2 * waitMs, HOLD_WAIT_MS.most)) {
      const quotes = quote(calls, wallet);
      const reservation = await this.#hold(quotes.reduce((sum, { mostUsd }) => sum + mostUsd, 0));
      if (reservation) return { quotes, reservation };
      await this.#lifetime.wait(() => wallet.refresh());
      const neededUsd = calls.reduce((sum, { model, prompt }) => sum + leastUsd(model, prompt), 0);
      if (neededUsd > wallet.availableUsd || (isLastTry && !wallet.hasHolds)) {
        const models = calls.map((call) => call.model);
        throw overBudget(models, wallet.availableUsd);
      }
      isLastTry = !wallet.hasHolds;
      if (wallet.hasHolds) await new Promise((resolve) => setTimeout(resolve, waitMs));
      this.#lifetime.check();
    }
  }

  async #hold(usd: number): Promise<Reservation | undefined> {
    const pending = this.#wallet.reserve(usd);
    try {
      const reservation = await this.#lifetime.wait(() => pending);
      this.#lifetime.check();
      return reservation;
    } catch (error) {
      pending.then((late) => late?.settle(0)).catch(() => undefined);
      throw error;
    }
  }

  async #generate(call: Call, { outputTokens, mostUsd }: Quote): Promise<CallResult> {
    const { model, prompt, purpose, sample, onDelta, timeoutMs } = call;
    const record: CallRecord = { model: model.name, purpose, usage: usageOf(), costUsd: 0 };
    this.calls.push(record);
    let request = this.#wallet.capped ? withToolUsesLimited(prompt.request) : prompt.request;
    if (outputTokens !== request.maxOutputTokens) {
      request = { ...request, maxOutputTokens: outputTokens };
      record.clampedOutputTokens = outputTokens;
    }
    const startedAt = this.#clock();
    const span = traceCall(this.#span, model, request, onDelta !== undefined);
    let result: CallResult;
    let callSignal: AbortSignal | undefined;
    try {
      const answer = await this.#lifetime.guard((signal) => {
        callSignal = signal;
        return span.within(() => (call.generate ? call : model).generate!(request, { signal, onDelta, sample }));
      }, timeoutMs);
      record.usage = answer.usage;
      record.costUsd = answer.costUsd;
      if (answer.usageIsEstimated) record.estimated = true;
      result = { record, answer };
    } catch (cause) {
      result = { record, error: billFailure(record, call, cause, callSignal?.aborted === true) };
      // An estimate above the upper bound is certainly too high.
      if (this.#wallet.capped && record.costUsd) record.costUsd = Math.min(record.costUsd, mostUsd);
    }
    record.latencyMs = result.answer?.latencyMs ?? this.#clock() - startedAt;
    span.end(record, result.answer);
    return result;
  }
}

function billFailure(record: CallRecord, { model, prompt }: Call, cause: unknown, aborted: boolean): DaaError {
  const error =
    cause instanceof DaaError
      ? cause
      : new DaaError('model-failed', `${model.name}: ${errorMessage(cause)}`, { cause });
  record.fault = 'failed';
  record.error = error instanceof ModelError ? error.fault : error.code;
  // A model that was stopped and gave no account of itself has at least read the prompt.
  const usage = error instanceof ModelError ? error.usage : aborted ? usageOf({ input: prompt.tokens }) : undefined;
  if (usage) {
    record.usage = usage;
    record.costUsd = model.price && costOf(model.price, usage);
    if (!(error instanceof ModelError && error.usageIsReported)) record.estimated = true;
  }
  return error;
}
