import { randomUUID } from 'node:crypto';
import { examine } from '@daa/engine';
import type { Journal } from '@daa/io';
import {
  DaaError,
  errorMessage,
  estimatePromptTokens,
  recordedSampleOf,
  type Answer,
  type Arbitrator,
  type Diversity,
  type Message,
  type Model,
  type ModelRequest,
  type RecordedAnswer,
  type RecordedQuestion,
  type StepResult,
} from '@daa/spec';
import { Activity } from '../activity.ts';
import { faultOf } from '../http/fault.ts';
import type { Observer, Payer } from '../observe/observer.ts';
import type { Log, Settings } from '../settings.ts';
import type { Budgets } from '../state/budgets.ts';

/** Samples past this many at once are skipped, so that slow models cannot fill the memory with waiting prompts. */
const MAX_SAMPLES_AT_ONCE = 64;
const MAX_TOKENS_AT_ONCE = 8_000_000;

interface SamplerParts {
  arbitrator: Arbitrator;
  diversity: Diversity;
  premium: Model;
  economy: readonly Model[];
  settings: Settings;
  budgets: Budgets;
  recording: Journal<RecordedQuestion> | undefined;
  random: () => number;
  observer: Observer;
  route: string;
  log: Log;
}

/** Puts a sample of the requests that were served to other models, after the client has its answer. */
export class Sampler {
  readonly activity = new Activity();
  readonly #parts: SamplerParts;
  #lastOutcome: string | undefined;
  #tokens = 0;

  constructor(parts: SamplerParts) {
    this.#parts = parts;
  }

  get recordingPath(): string | undefined {
    return this.#parts.recording?.path;
  }

  get lastShadowOutcome(): string | undefined {
    return this.#lastOutcome;
  }

  /** Asks the economy models a request that the premium model served. */
  shadow(request: ModelRequest, served: StepResult, client: string): void {
    const { premium, economy, observer, route, recording } = this.#parts;
    // Tools that the vendor runs would act again.
    if (served.chosen !== premium.name || request.source?.actsAtVendor) return;
    this.#sample(client, estimatePromptTokens(request), async (signal) => {
      const asked = await Promise.allSettled(economy.map((model) => this.#ask(client, request, model, signal)));
      const results = asked.filter((call) => call.status === 'fulfilled').map(({ value }) => value);
      for (const { chosen, answer } of results)
        observer.shadowAnswer({ client, route }, chosen, this.#agree(request, answer, served.answer));
      // A gap must mean that the model could not answer, not that the gateway did not let it.
      const failures = asked.filter((call) => call.status === 'rejected').map(({ reason }) => reason as Error);
      const obstacle = failures.find((failure) => isOutOfBudget(failure) || signal.aborted || results.length === 0);
      if (obstacle) throw obstacle;
      // Another process that shares the file may have left half a line.
      recording?.open();
      recording?.append({
        id: randomUUID(),
        messages: request.messages.map(withoutNative),
        tools: request.tools && [...request.tools],
        toolChoice: request.toolChoice,
        responseFormat: request.responseFormat,
        answers: Object.fromEntries([served, ...results].map((result) => [result.chosen, recorded(result)])),
      });
    });
  }

  #sample(client: string, tokens: number, work: (signal: AbortSignal) => Promise<void>): void {
    const { random, observer, route, settings } = this.#parts;
    const payer = { client, route, purpose: 'shadow' } as const;
    if (!settings.shadow || random() >= settings.shadow.sampleRate) return;
    if (this.activity.size >= MAX_SAMPLES_AT_ONCE || this.#tokens + tokens > MAX_TOKENS_AT_ONCE)
      return observer.sample(payer, 'busy');
    this.#tokens += tokens;
    void this.activity.run(({ signal }) =>
      work(signal)
        .finally(() => (this.#tokens -= tokens))
        .then(
          () => this.#ended(payer, 'done'),
          (error) => this.#ended(payer, isOutOfBudget(error) ? 'budget' : 'failed', error),
        ),
    );
  }

  #ended(payer: Required<Payer>, outcome: string, error?: unknown): void {
    const { observer, log } = this.#parts;
    observer.sample(payer, outcome);
    if (error && outcome !== this.#lastOutcome)
      log(`Shadow samples are being lost. ${error instanceof DaaError ? faultOf(error).message : errorMessage(error)}`);
    this.#lastOutcome = outcome;
  }

  async #ask(client: string, request: ModelRequest, model: Model, signal: AbortSignal): Promise<StepResult> {
    const purpose = 'shadow';
    const { arbitrator, budgets, observer, route } = this.#parts;
    const result = await arbitrator.step(request, {
      model: model.name,
      signal,
      budget: budgets.of(purpose),
      onDecision(step) {
        // Without the gateway this call would not have been made, so all of its cost comes off the saving.
        const record = { ...step, policy: purpose, premiumCostUsd: 0, savedUsd: step.costUsd && -step.costUsd };
        observer.step({ client, route, purpose }, record);
      },
    });
    const wasGivenLimit = request.maxOutputTokens === undefined && result.record.calls[0]?.clampedOutputTokens;
    if (wasGivenLimit && result.answer.finishReason === 'length')
      throw new DaaError('budget-exceeded', `The budget cut the answer of ${model.name} short.`);
    return result;
  }

  /** Agreement as training counts it, which is what a certificate bounds. */
  #agree(request: ModelRequest, answer: Answer, premiumAnswer: Answer): boolean {
    const { diversity, premium } = this.#parts;
    const reference = examine({ model: premium.name, answer: premiumAnswer, request, earlier: [], diversity });
    return examine({ model: '', answer, request, earlier: [reference], diversity }).group === 0;
  }
}

function isOutOfBudget(error: unknown): boolean {
  return error instanceof DaaError && error.code.startsWith('budget-');
}

// Shadow mode starts only when every model has a price.
function recorded({ answer }: StepResult): RecordedAnswer {
  return recordedSampleOf({ ...answer, costUsd: answer.costUsd! });
}

function withoutNative(message: Message): Message {
  return message.role === 'assistant' ? { ...message, native: undefined } : message;
}
