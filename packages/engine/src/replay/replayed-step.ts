import {
  InputError,
  type CallRecord,
  type Candidate,
  type DecisionRecord,
  type Model,
  type Policy,
  type RunProgress,
} from '@daa/spec';
import { FIRST_GUESS_TOKENS } from '../cost/estimate.ts';
import type { Prompt } from '../cost/prompt.ts';
import { decide } from '../decision/decide.ts';
import { doubtAfterStep } from '../decision/doubt.ts';
import type { Answered } from '../decision/examine.ts';
import { modelsAhead } from '../decision/mask.ts';
import type { PremiumMove, Work } from '../decision/move.ts';
import { StepFacts, type Conditions } from '../decision/step-facts.ts';
import type { Setup } from '../setup.ts';
import type { ReadSample, RecordedStep } from './recorded-step.ts';
import type { RefereeCalls, Ruling } from './referee-calls.ts';

export interface ReplayedCall extends Pick<CallRecord, 'model' | 'purpose' | 'latencyMs'> {
  costUsd: number;
}

/** What a policy would have done on a recorded step. */
export interface Replayed {
  /** Undefined when the step would have failed. Its calls are still paid for. */
  chosen: ReadSample | undefined;
  calls: ReplayedCall[];
  costUsd: number;
  candidates: readonly Candidate[];
  /** The recorded answer behind each candidate. */
  asked: readonly ReadSample[];
  decisions: DecisionRecord['decisions'];
  /** The run's doubt afterwards. */
  doubt: number;
}

/** The replay driver: it carries out each move from a recording. It never invents an answer. */
export class ReplayedStep implements Conditions {
  readonly stream = 'none';
  readonly #recorded: RecordedStep;
  readonly #referees: RefereeCalls;
  readonly #facts: StepFacts;
  readonly #limitUsd: number;
  readonly #calls: ReplayedCall[] = [];
  readonly #asked: ReadSample[] = [];
  #costUsd = 0;

  constructor(setup: Setup, referees: RefereeCalls, recorded: RecordedStep, policy: Policy, run: RunProgress) {
    this.#recorded = recorded;
    this.#referees = referees;
    this.#limitUsd = Math.min(setup.budget?.stepUsd ?? Infinity, (run.budgetUsd ?? Infinity) - run.spentUsd);
    this.#facts = new StepFacts(setup, policy, recorded.prompt, run, this);
    if (policy.pins?.encoder !== undefined) this.#facts.encoding = recorded.encoding;
  }

  get availableUsd(): number {
    return Math.max(0, this.#limitUsd - this.#costUsd);
  }

  obstacleTo(model: Model, prompt: Prompt, sample: number): string | undefined {
    if (prompt !== this.#recorded.prompt && model === this.#facts.rules.judge) return undefined;
    return this.#recorded.samples.get(model.name)?.[sample] ? undefined : 'unrecorded';
  }

  expectedOutputTokens(): number {
    return FIRST_GUESS_TOKENS;
  }

  /** A recording's costs already hold whatever its calls found cached. */
  warmTokens(): number {
    return 0;
  }

  play(): Replayed {
    const facts = this.#facts;
    for (;;) {
      const move = decide(facts);
      // Passed over in silence, a broken policy would be measured as a good one.
      if (move.warning) throw new InputError(`Question ${this.#recorded.question.id}: ${move.warning}`);
      facts.begin(move);
      if (move.kind === 'accept') return this.#end(move.candidate);
      if (move.kind === 'fail' || !this.#carryOut(move)) return this.#end(undefined);
    }
  }

  /** False when a ruling is still to be got, which makes the rest of this replay pointless. */
  #carryOut(work: Work): boolean {
    const facts = this.#facts;
    if (work.kind === 'premium') this.#askPremium(work);
    if (work.kind === 'judge') {
      const { candidate, rival, prompt } = work;
      const ruling = this.#referees.judge(this.#recorded, this.#sampleOf(rival), this.#sampleOf(candidate), prompt);
      if (this.#pay(ruling)) facts.merge(candidate, rival);
      return ruling !== undefined;
    }
    // No recording holds a person's answer, or the premium model's reply to a set of drafts.
    if (work.kind !== 'strategy' || work.action.strategy === 'hybrid') return true;
    if (work.action.strategy === 'verify') return this.#check(facts.candidates[work.action.candidate] as Answered);

    const models = facts.modelsOf(work.action).map((name) => facts.rules.pool.get(name)!);
    const ahead = modelsAhead(facts, models);
    for (const model of models) {
      const sample = this.#nextSample(model);
      if (sample && !facts.prepaid.has(model)) this.#bill(sample, 'answer');
      if (sample) this.#add(model, sample, 'answer');
    }
    for (const model of ahead) {
      this.#bill(this.#nextSample(model)!, 'answer');
      facts.prepaid.add(model);
    }
    return true;
  }

  /** For a review or a retry, the premium model's recorded answer stands in, billed with the longer prompt. */
  #askPremium({ purpose, prompt }: PremiumMove): void {
    const { premium } = this.#facts.rules;
    const read = this.#nextSample(premium) ?? this.#recorded.samples.get(premium.name)!.at(-1)!;
    const { costUsd, inputTokens, outputTokens } = read.sample;
    const tokenUsd = premium.price ? premium.price.input / 1e6 : costUsd / Math.max(1, inputTokens + outputTokens);
    this.#bill(read, purpose, purpose === 'answer' ? 0 : (prompt.tokens - this.#recorded.prompt.tokens) * tokenUsd);
    this.#add(premium, read, purpose);
  }

  #check(candidate: Answered): boolean {
    const read = this.#sampleOf(candidate);
    const { passedCheck, checkCostUsd } = read.sample;
    if (passedCheck !== undefined && this.#facts.rules.verifier) {
      if (checkCostUsd)
        this.#charge({ model: this.#facts.rules.verifier.name, purpose: 'verify', costUsd: checkCostUsd });
      candidate.verdict = { error: Number(!passedCheck) };
      return true;
    }
    const ruling = this.#referees.check(this.#recorded, read, candidate);
    candidate.verdict = this.#pay(ruling);
    return ruling !== undefined;
  }

  #pay<Outcome>(ruling: Ruling<Outcome> | undefined): Outcome | undefined {
    if (!ruling || ruling.neededUsd > this.availableUsd) return undefined;
    for (const { model, purpose, costUsd, latencyMs } of ruling.calls) {
      if (costUsd === undefined)
        throw new InputError(`${model} has no price, so its calls cannot be counted. Give it a price.`);
      this.#charge({ model, purpose, costUsd, latencyMs });
    }
    return ruling.outcome;
  }

  #nextSample(model: Model): ReadSample | undefined {
    return this.#recorded.samples.get(model.name)![this.#facts.samplesOf(model)];
  }

  #sampleOf(candidate: Answered): ReadSample {
    return this.#asked[this.#facts.candidates.indexOf(candidate)]!;
  }

  #add(model: Model, read: ReadSample, purpose: CallRecord['purpose']): void {
    this.#facts.add(model, purpose, read);
    this.#asked.push(read);
  }

  #bill({ model, sample }: ReadSample, purpose: CallRecord['purpose'], extraUsd = 0): void {
    this.#charge({ model, purpose, costUsd: sample.costUsd + extraUsd, latencyMs: sample.latencyMs });
  }

  #charge(call: ReplayedCall): void {
    this.#calls.push(call);
    this.#costUsd += call.costUsd;
  }

  #end(accepted: Answered | undefined): Replayed {
    const facts = this.#facts;
    return {
      chosen: accepted && this.#sampleOf(accepted),
      calls: this.#calls,
      costUsd: this.#costUsd,
      candidates: facts.candidates,
      asked: this.#asked,
      decisions: facts.decisions,
      doubt: accepted ? doubtAfterStep(facts, accepted) : facts.run.doubt,
    };
  }
}
