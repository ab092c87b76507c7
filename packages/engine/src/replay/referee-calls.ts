import { DaaError, type CallRecord, type Model, type Verdict } from '@daa/spec';
import pLimit from 'p-limit';
import type { Prompt } from '../cost/prompt.ts';
import { leastUsd } from '../cost/quote.ts';
import type { Answered } from '../decision/examine.ts';
import { LiveStep } from '../live/live-step.ts';
import { check, judgeAgrees } from '../live/referees.ts';
import type { Setup } from '../setup.ts';
import type { ReadSample, RecordedStep } from './recorded-step.ts';

const CALLS_AT_ONCE = 8;

/** What a judge or a verifier said, and the calls that it took. */
export interface Ruling<Outcome> {
  outcome: Outcome;
  calls: readonly CallRecord[];
  /** What a budget must have left for the first of those calls to be made. */
  neededUsd: number;
}

class RefereeStep extends LiveStep {
  neededUsd?: number;

  override consult(model: Model, purpose: CallRecord['purpose'], prompt: Prompt): ReturnType<LiveStep['consult']> {
    this.neededUsd ??= leastUsd(model, prompt);
    return super.consult(model, purpose, prompt);
  }
}

/** The judge's and the verifier's rulings, which no recording holds. Each is got once, and only if a replay needs it. */
export class RefereeCalls {
  /** What the calls really cost. */
  spentUsd = 0;
  readonly #setup: Setup;
  readonly #rulings = new WeakMap<ReadSample, Map<ReadSample, Ruling<unknown> | undefined>>();
  #wanted: (() => Promise<void>)[] | undefined;

  constructor(setup: Setup) {
    // A replayed step has its own limits. These calls are bound by the total alone.
    this.#setup = { ...setup, budget: undefined };
  }

  judge(step: RecordedStep, first: ReadSample, second: ReadSample, prompt: Prompt): Ruling<boolean> | undefined {
    return this.#lookUp(step, first, second, (live) => judgeAgrees(live, prompt));
  }

  check(step: RecordedStep, sample: ReadSample, candidate: Answered): Ruling<Verdict> | undefined {
    return this.#lookUp(step, sample, sample, (live) => check(live, candidate));
  }

  /** Repeats the work, getting the rulings that it lacked each time, until it lacks none. */
  async settle<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const outer = this.#wanted;
    const wanted = (this.#wanted = outer ?? []);
    try {
      for (;;) {
        const result = await work();
        if (wanted.length === 0) return result;
        await pLimit(CALLS_AT_ONCE).map(wanted.splice(0), (get) => get());
      }
    } finally {
      this.#wanted = outer;
    }
  }

  #lookUp<Outcome>(
    { prompt }: RecordedStep,
    first: ReadSample,
    second: ReadSample,
    rule: (live: LiveStep) => Promise<Outcome>,
  ): Ruling<Outcome> | undefined {
    const rulings = this.#rulings.get(first) ?? new Map<ReadSample, Ruling<unknown> | undefined>();
    if (rulings.has(second)) return rulings.get(second) as Ruling<Outcome> | undefined;
    if (!this.#wanted)
      throw new DaaError('bad-input', 'This replay needs the judge or the verifier; run it in `settle`');
    this.#rulings.set(first, rulings.set(second, undefined));
    // A referee that is down fails the replay, since a measurement without it would describe another policy.
    this.#wanted.push(async () => {
      const live = new RefereeStep(this.#setup, prompt.request, {}, { step: 0, spentUsd: 0, doubt: 0 });
      try {
        await live.open();
        rulings.set(second, { outcome: await rule(live), calls: live.caller.calls, neededUsd: live.neededUsd ?? 0 });
      } finally {
        live.lifetime.close();
        live.span.end();
        for (const { costUsd = 0 } of live.caller.calls) this.spentUsd += costUsd;
      }
    });
    return undefined;
  }
}
