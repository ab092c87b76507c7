import {
  ModelError,
  type Model,
  type Policy,
  type PolicyPins,
  type RecordedQuestion,
  type RunProgress,
} from '@daa/spec';
import { changesSinceTraining, checkPins, pinsOf } from '../decision/pins.ts';
import { setUp, type EngineOptions } from '../setup.ts';
import { readStep, type RecordedStep } from './recorded-step.ts';
import { RefereeCalls } from './referee-calls.ts';
import { ReplayedStep, type Replayed } from './replayed-step.ts';

export { recordedVerifier, type ReadSample, type RecordedStep } from './recorded-step.ts';
export type { Replayed, ReplayedCall } from './replayed-step.ts';

export interface ReplayOptions extends Pick<
  EngineOptions,
  | 'diversity'
  | 'encoder'
  | 'judge'
  | 'verifier'
  | 'irreversibleTools'
  | 'doubtThreshold'
  | 'budget'
  | 'parallel'
  | 'bestEffort'
> {
  premium: string;
  /** The recording's models. */
  models: readonly string[];
  /** Live models of those names, which give today's prices and limits. None is called for an answer. */
  pool?: readonly Model[];
}

/** Decides recorded steps exactly as the arbitrator would decide them live. */
export interface Replay {
  /** What a policy that is measured here must pin. */
  readonly pins: PolicyPins;
  /** What the judge's and the verifier's calls have really cost so far. */
  readonly spentUsd: number;
  /** Refuses a policy that cannot run here, and otherwise lists the changes that void its certificate. */
  check(policy: Policy): string[];
  prepare(question: RecordedQuestion): Promise<RecordedStep>;
  step(recorded: RecordedStep, policy: Policy, run?: RunProgress): Replayed;
  /** The steps of one conversation, in order. They share their doubt and `budget.runUsd`. */
  conversation(steps: readonly RecordedStep[], policy: Policy): Replayed[];
  /** Runs replays that may need the judge or the verifier. The work is repeated until all their rulings are in. */
  settle<Result>(work: () => Result | Promise<Result>): Promise<Result>;
}

export function createReplay({ premium, models, pool = [], ...parts }: ReplayOptions): Replay {
  const modelNamed = (name: string): Model => pool.find((model) => model.name === name) ?? recordedModel(name);
  const economy = models.filter((name) => name !== premium).map(modelNamed);
  const setup = setUp({ ...parts, premium: modelNamed(premium), economy });
  const referees = new RefereeCalls(setup);
  const start: RunProgress = { step: 0, spentUsd: 0, budgetUsd: setup.budget?.runUsd, doubt: 0 };
  const step: Replay['step'] = (recorded, policy, run = start) =>
    new ReplayedStep(setup, referees, recorded, policy, run).play();
  return {
    pins: pinsOf(setup),
    get spentUsd() {
      return referees.spentUsd;
    },
    check(policy) {
      checkPins(policy, setup);
      return changesSinceTraining(policy, setup);
    },
    prepare: (question) => readStep(question, setup.diversity),
    step,
    conversation(steps, policy) {
      let run = start;
      return steps.map((recorded) => {
        const replayed = step(recorded, policy, run);
        run = { ...run, spentUsd: run.spentUsd + replayed.costUsd };
        if (replayed.chosen) run = { ...run, step: run.step + 1, doubt: replayed.doubt };
        return replayed;
      });
    },
    settle: (work) => referees.settle(work),
  };
}

function recordedModel(name: string): Model {
  return {
    name,
    provider: 'replay',
    modelId: name,
    price: undefined,
    capabilities: { tools: true, images: true, structuredOutput: true },
    generate: () =>
      Promise.reject(new ModelError('is known only from the recording', { model: name, fault: 'bad-request' })),
  };
}
