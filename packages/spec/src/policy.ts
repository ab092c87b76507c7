import type { Price } from './cost.ts';
import type { AnswerFormat, Diversity, Reading } from './diversity.ts';
import type { Encoding, Trace } from './encoder.ts';
import type { Answer, ModelRequest } from './model.ts';
import type { Verdict } from './verifier.ts';

export type Action =
  | { strategy: 'single'; model: string }
  | { strategy: 'team'; models: readonly string[] }
  | { strategy: 'hybrid' }
  | { strategy: 'verify'; candidate: number }
  | { strategy: 'accept'; candidate: number };

export type Strategy = Action['strategy'];

/** Why a candidate cannot vote. */
export type CandidateFault = 'failed' | 'empty' | 'refused' | 'cut-off' | 'breaks-schema' | 'unreadable';

/** One model's attempt at a step. */
export interface Candidate {
  model: string;
  /** Undefined when the call failed. */
  answer: Answer | undefined;
  reading: Reading;
  fault?: CandidateFault;
  /** The index of the first candidate that this one agrees with: its own if none, and -1 if it has a fault. */
  group: number;
  verdict?: Verdict;
}

/** A model that may be asked now. */
export interface Offer {
  /** Spreads the cost of warming a cache over the rest of the run. Undefined when the model has no price. */
  expectedCostUsd: number | undefined;
  /** Today's price, which may differ from the one that a recording was made at. */
  price?: Price;
  /** Whether the vendor still has part of this prompt cached. */
  isWarm?: boolean;
}

export interface RunProgress {
  /** Steps finished before this one. */
  step: number;
  /** How many steps the run will have, where the caller said. */
  plannedSteps?: number;
  spentUsd: number;
  budgetUsd?: number;
  /** Doubt that has built up over unverified steps. */
  doubt: number;
}

/** All that a policy may know. It holds no label, and no answer of a model that was not asked. */
export interface StepState {
  request: ModelRequest;
  trace: Trace;
  /** Present when the policy names an encoder. */
  encoding: Encoding | undefined;
  premium: string;
  /** A model that is unaffordable, unrecorded or unable is absent. One that has answered may offer another sample. */
  offers: ReadonlyMap<string, Offer>;
  /** In the order asked. */
  candidates: readonly Candidate[];
  /** What read and grouped the candidates. */
  diversity: Diversity;
  /** Among the candidates that can vote. */
  divergence: number;
  run: RunProgress;
  /** The action mask. A first call to the premium model is always allowed; if it cannot be made, the step fails. */
  allows: (action: Action) => boolean;
}

export interface Decision {
  action: Action;
  /** A short fixed label, such as `agreement`. It is logged, so it never quotes a prompt or an answer. */
  reason: string;
  /**
   * On a Single with the premium model, true says that its answer ends the step, so it may stream.
   * On a Verify, false asks for the check alone: the verdict comes back to the policy, and nothing is retried.
   */
  final?: boolean;
  /** On a step's first call: how often each model is usually called, which is weighed against a warm premium model. */
  expectedCalls?: Readonly<Record<string, number>>;
  /** On a call to the premium model: the candidate that `bestEffort` takes, should that call be impossible. */
  likeliest?: number;
  /** On an accept, the estimated chance that this answer is wrong where the premium model's would be right. */
  risk?: number;
}

/** A bound on the accuracy lost against the premium model. */
export interface Certificate {
  /** As a fraction: 0.02 is two points. */
  maxLoss: number;
  confidence: number;
  /** How many held-out questions the test used. */
  questions: number;
  /** `premium-agreement` when the recording had no labels. */
  gradedBy: 'labels' | 'premium-agreement';
  /** An upper bound on the share of answers that differ from the premium model's, which audits can check unlabelled. */
  maxDisagreement: number;
  /** What was measured on the held-out questions, against the premium model. */
  heldOut?: { accuracyGap: number; costShare: number };
}

/** What a trained policy was fitted with. The arbitrator refuses a policy whose pins differ from its own parts. */
export interface PolicyPins {
  premium?: string;
  models?: readonly string[];
  /** When left out, the policy needs no encoding and none is computed. */
  encoder?: string;
  diversity?: string;
  /** The format that its recording showed. Its steps read answers by it. */
  answerFormat?: AnswerFormat;
  /** The vendor's id behind each name, where the recording gave it. A change voids the certificate. */
  modelIds?: Readonly<Record<string, string>>;
  /** The judge that compared its answers. A policy that pins `diversity` and no judge is served without one. */
  judge?: string;
  /** The verifier and the guards' settings that it was measured with. A change voids the certificate. */
  guards?: { verifier?: string; irreversibleTools: readonly string[]; doubtThreshold: number | null };
}

/** One way to serve, with estimates from questions that it was not fitted to. */
export interface Setting {
  /** A short label for people, such as `cost weight 0.15`. */
  name: string;
  /** As a share of the premium model's cost. */
  cost: number;
  /** The accuracy lost against the premium model, as a fraction. Negative for a gain. */
  loss: number;
  decide: (state: StepState) => Decision;
}

/** The settings that the autopilot moves among. */
export interface Ladder {
  /** A digest of the fit. The autopilot's record of one ladder is not used for another. */
  id: string;
  /** From the premium model alone, at 0, to the cheapest. It includes settings that training could not certify. */
  settings: readonly Setting[];
  /** The setting that the policy's own `decide` follows: the certified one, or else 0. */
  start: number;
  /** False for a request unlike the training data. About 1 in 50 like it may be misjudged. It must take microseconds. */
  isFamiliar?(request: ModelRequest): boolean;
}

export interface Policy {
  readonly name: string;
  readonly pins?: PolicyPins;
  readonly certificate?: Certificate;
  readonly ladder?: Ladder;
  /** True when the policy chooses which answers to verify. Otherwise a configured verifier checks every answer. */
  readonly verifies?: boolean;
  /** Must return an action that `state.allows`. */
  decide(state: StepState): Decision;
}
