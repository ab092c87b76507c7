import type { CallRecord, Model, Policy, Verifier } from '@daa/spec';
import type { Answered } from '../decision/examine.ts';
import { describe } from '../decision/prompts.ts';
import type { CallResult } from '../live/caller.ts';
import { drive } from '../live/drive.ts';
import { LiveStep } from '../live/live-step.ts';
import type { Setup } from '../setup.ts';

type CallOptions = Parameters<LiveStep['call']>[2];

/** Runs settings on a request that has been served, to see what each would have done. No answer is bought twice. */
export class Probes {
  readonly #auditStep: LiveStep;
  readonly #setup: Setup;
  readonly #premium: CallResult;
  readonly #bought = new Map<string, Promise<CallResult>>();

  /** `auditStep` makes the new calls, and `premium` stands for every call to the premium model. */
  constructor(setup: Setup, served: LiveStep, auditStep: LiveStep, premium: CallResult) {
    const { encoder, verifier } = setup;
    const { encoding, candidates } = served.facts;
    this.#auditStep = auditStep;
    this.#premium = premium;
    this.#setup = {
      ...setup,
      ...{ hasPerson: false, bestEffort: true, budget: undefined, totalBudget: undefined },
      verifier: verifier && checkingOnce(verifier),
      encoder: encoder && encoding ? { ...encoder, id: encoder.id, encode: () => Promise.resolve(encoding) } : encoder,
    };
    const earlier: string[] = [];
    for (const { model, answer, purpose } of candidates) {
      const sample = earlier.filter((name) => name === model).length;
      const record = served.caller.calls.filter((call) => call.model === model && call.purpose === 'answer')[sample];
      if (answer && record && purpose === 'answer')
        this.#bought.set(`${sample} ${model}`, Promise.resolve({ answer, record }));
      earlier.push(model);
    }
  }

  /** The answer that the policy accepts, and the calls that it would have paid for. */
  async of(policy: Policy): Promise<{ accepted: Answered; calls: CallRecord[] }> {
    const step = new ProbedStep(this.#setup, this.#auditStep, policy, (...call) => this.#answer(...call));
    try {
      return { accepted: (await drive(step, this.#setup.executor)).candidate, calls: step.billed };
    } finally {
      step.lifetime.close();
    }
  }

  #answer(model: Model, purpose: CallRecord['purpose'], sample: number, options: CallOptions): Promise<CallResult> {
    const isRuling = purpose === 'judge' || purpose === 'verify';
    if (model === this.#setup.premium && !isRuling) return Promise.resolve(this.#premium);
    const key = `${isRuling ? JSON.stringify(options?.prompt?.request) : sample} ${model.name}`;
    if (!this.#bought.has(key)) {
      const prompt = isRuling ? options?.prompt : undefined;
      this.#bought.set(
        key,
        this.#auditStep.call([model], purpose, { prompt, sample }).then(([result]) => result!),
      );
    }
    return this.#bought.get(key)!;
  }
}

function checkingOnce(verifier: Verifier): Verifier {
  const verdicts = new Map<string, ReturnType<Verifier['verify']>>();
  return {
    name: verifier.name,
    applies: (answer) => verifier.applies?.(answer) !== false,
    verify(context) {
      const key = describe(context.answer);
      if (!verdicts.has(key)) verdicts.set(key, verifier.verify(context));
      return verdicts.get(key)!;
    },
  };
}

type Answerer = (
  model: Model,
  purpose: CallRecord['purpose'],
  sample: number,
  options: CallOptions,
) => Promise<CallResult>;

class ProbedStep extends LiveStep {
  readonly billed: CallRecord[] = [];
  readonly #answer: Answerer;

  constructor(setup: Setup, { facts }: LiveStep, policy: Policy, answer: Answerer) {
    super(setup, facts.prompt.request, { policy }, { step: facts.run.step, spentUsd: 0, doubt: 0 });
    this.#answer = answer;
  }

  override async call(
    models: readonly Model[],
    purpose: CallRecord['purpose'],
    options?: CallOptions,
  ): Promise<CallResult[]> {
    const results = await Promise.all(
      models.map((model, index) => this.#answer(model, purpose, this.facts.sampleAt(models, index), options)),
    );
    results.forEach(({ record, error }, index) => {
      this.billed.push(record);
      if (error) this.facts.failures.set(models[index]!, error);
    });
    return results;
  }
}
