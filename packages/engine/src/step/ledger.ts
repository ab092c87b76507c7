import {
  costOf,
  DaaError,
  errorMessage,
  ModelError,
  usageOf,
  type Answer,
  type CallRecord,
  type Delta,
  type Model,
  type Reservation,
} from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import type { Quote, Wallet } from '../cost/wallet.ts';
import { traceCall, type StepSpan } from '../spans.ts';
import type { Lifetime } from './lifetime.ts';

export interface Call {
  model: Model;
  prompt: Prompt;
  purpose: CallRecord['purpose'];
  sample: number;
  onDelta?: (delta: Delta) => void;
  timeoutMs?: number;
}

export type CallResult = { record: CallRecord } & (
  { answer: Answer; error?: undefined } | { answer?: undefined; error: DaaError }
);

export function overBudget(models: readonly Model[], wallet: Wallet): DaaError {
  const unpriced = models.find((model) => !model.price);
  const names = models.map((model) => model.name).join(' and ');
  return new DaaError(
    'budget-exceeded',
    unpriced
      ? `${unpriced.name} has no price, so it cannot be asked under a budget. Give it a price.`
      : `The budget has $${wallet.remainingUsd.toFixed(6)} left, which is less than asking ${names} could cost`,
  );
}

/** Makes every model call of a step, so that none escapes the budgets, the deadline or the bill. */
export class Ledger {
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
      : { quotes: this.#wallet.quote(calls), reservation: undefined };
    const results = await Promise.all(calls.map((call, index) => this.#generate(call, quotes[index]!)));
    if (reservation) {
      const spentUsd = results.reduce((sum, { record }, index) => sum + (record.costUsd ?? quotes[index]!.mostUsd), 0);
      await this.#lifetime.guard(() => reservation.settle(spentUsd)).catch(() => undefined);
    }
    this.#lifetime.check();
    return results;
  }

  async #reserve(calls: readonly Call[], isRetry = false): Promise<{ quotes: Quote[]; reservation: Reservation }> {
    const quotes = this.#wallet.quote(calls);
    const pending = this.#wallet.reserve(quotes.reduce((sum, quote) => sum + quote.mostUsd, 0));
    let reservation: Reservation | undefined;
    try {
      reservation = await this.#lifetime.guard(() => pending);
      this.#lifetime.check();
    } catch (error) {
      pending.then((late) => late?.settle(0)).catch(() => undefined);
      throw error;
    }
    if (reservation) return { quotes, reservation };
    // Concurrent steps took the money. A lower output limit may still fit in what they left.
    await this.#lifetime.guard(() => this.#wallet.refresh());
    const leastUsd = calls.reduce((sum, { model, prompt }) => sum + this.#wallet.leastUsd(model, prompt), 0);
    if (!isRetry && leastUsd <= this.#wallet.remainingUsd) return this.#reserve(calls, true);
    throw overBudget(
      calls.map((call) => call.model),
      this.#wallet,
    );
  }

  async #generate(call: Call, { outputTokens, mostUsd }: Quote): Promise<CallResult> {
    const { model, prompt, purpose, sample, onDelta, timeoutMs } = call;
    const record: CallRecord = { model: model.name, purpose, usage: usageOf(), costUsd: 0 };
    this.calls.push(record);
    let { request } = prompt;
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
        return span.within(() => model.generate(request, { signal, onDelta, sample }));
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
    record.estimated = true;
  }
  return error;
}
