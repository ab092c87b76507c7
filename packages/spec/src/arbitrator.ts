import type { AutopilotControls, AutopilotOptions } from './autopilot.ts';
import type { AssistantMessage, Message } from './conversation.ts';
import type { Usage } from './cost.ts';
import type { AnswerFormat, Diversity } from './diversity.ts';
import type { Encoder } from './encoder.ts';
import type { Answer, Delta, Model, ModelRequest, ToolCall } from './model.ts';
import type { CandidateFault, Policy, Strategy } from './policy.ts';
import type { Budget, WarmthStore } from './stores.ts';
import type { TrialOptions, TrialStatus } from './trial.ts';
import type { ToolSettingsByName } from './tools.ts';
import type { Verifier } from './verifier.ts';

/** A step that no model could settle, as put to a person. */
export interface Escalation {
  reason: string;
  request: ModelRequest;
  attempts: readonly Answer[];
}

export interface ArbitratorOptions extends AutopilotOptions {
  /** The comparison of whole runs with the premium model alone. Only runs that steps name take part. */
  trial?: TrialOptions;
  premium: Model;
  economy?: readonly Model[];
  /** Answer in turn, with the premium model's authority, when it is down: the same model at another vendor, say. */
  fallbacks?: readonly Model[];
  /** By default, cheap models are believed only when they agree. */
  policy?: Policy;
  encoder?: Encoder;
  diversity?: Diversity;
  /** Where the answer is in a reply: one of some labels, some JSON fields, or the text after a marker. */
  answerFormat?: AnswerFormat;
  /** Which tools only read, and which of their arguments are not compared. */
  tools?: ToolSettingsByName;
  verifier?: Verifier;
  /** Says whether long prose answers agree. Without it, they go to the premium model. */
  judge?: Model;
  budget?: { stepUsd?: number; runUsd?: number; totalUsd?: number };
  deadlineMs?: number;
  /** Asks the whole team at once, which is faster and dearer. */
  parallel?: boolean;
  /** Tools that only the premium model, or an answer that a verifier passed, may call. `*` matches any text. */
  irreversibleTools?: readonly string[];
  /** How much doubt may build up over unverified steps before the run is reviewed. */
  doubtThreshold?: number;
  warmth?: WarmthStore;
  /** Serves the likeliest answer when none could be confirmed, where the step would otherwise fail. */
  bestEffort?: boolean;
  /** Return text to answer the step, or nothing to leave it unanswered. */
  onEscalate?: (escalation: Escalation) => string | undefined | Promise<string | undefined>;
  /** Called once a step, also when it fails. An audit of a step follows as a record whose `policy` is `audit`. */
  onDecision?: (record: DecisionRecord) => void;
  /** Receives each fault that DAA worked around, in place of a process warning. */
  onWarning?: (message: string) => void;
  /** Adds the task's and the answer's text to each decision record. */
  logText?: boolean;
  /** Milliseconds since the epoch. */
  clock?: () => number;
}

export interface StepOptions {
  signal?: AbortSignal;
  /** Receives the accepted answer only, and as it is written once it can no longer be replaced. */
  onDelta?: (delta: Delta) => void;
  /** Called once, when the answer can no longer be replaced and before its first delta. */
  onChosen?: (model: string, bestEffort: boolean) => void;
  /** Called for this step, also when it fails. */
  onDecision?: (record: DecisionRecord) => void;
  /** Charged as well as the arbitrator's own budgets. */
  budget?: Budget;
  /** Skips arbitration and asks this pool model, still under the budgets and the deadline. */
  model?: string;
  /** Replaces the arbitrator's policy for this step. */
  policy?: Policy;
  /** Names the run that this step belongs to, so that `report` can give its outcome later. */
  run?: string;
}

export interface CallRecord {
  model: string;
  purpose: 'answer' | 'hybrid' | 'judge' | 'verify' | 'retry' | 'review';
  usage: Usage;
  costUsd: number | undefined;
  /** True when the call broke off, or its server reported no usage. */
  estimated?: boolean;
  latencyMs?: number;
  fault?: CandidateFault;
  /** Why a call failed: a `ModelFault`, or an error's code. */
  error?: string;
  /** The output limit that was sent, where it was lower than the one requested. */
  clampedOutputTokens?: number;
}

/** What was asked and why. It holds no text of a prompt or an answer. */
export interface DecisionRecord {
  startedAt: number;
  latencyMs: number;
  policy: string;
  decisions: { strategy: Strategy; reason: string; models: string[] }[];
  calls: CallRecord[];
  /** Models that could not be asked, with the reason. */
  masked: Record<string, string>;
  /** Undefined when the step failed. */
  chosen: string | undefined;
  /** True when nothing confirmed the answer, which was served only because of the `bestEffort` option. */
  bestEffort?: boolean;
  /** The error's code, when the step failed. */
  error?: string;
  divergence: number;
  /** Every call of the step. Undefined when a model without a price was called. */
  costUsd: number | undefined;
  /** What the premium model alone would have cost; an estimate unless it was asked. */
  premiumCostUsd: number | undefined;
  /** Negative when arbitration cost more than it saved. */
  savedUsd: number | undefined;
  /** The run's doubt after this step. */
  doubt?: number;
  /** Present only with `logText`. */
  text?: { task: string; answer: string | undefined };
}

export interface StepResult {
  text: string;
  toolCalls: ToolCall[];
  /** The turn to append to the history. */
  message: AssistantMessage;
  answer: Answer;
  chosen: string;
  /** True when nothing confirmed the answer, which was served only because of the `bestEffort` option. */
  bestEffort: boolean;
  /** Model names, in the order called. */
  called: string[];
  costUsd: number | undefined;
  record: DecisionRecord;
}

export interface RunOptions extends Partial<ModelRequest> {
  plannedSteps?: number;
  /** Replaces `budget.runUsd`. */
  budgetUsd?: number;
}

/** A conversation that keeps its own history, budget and doubt. */
export interface Run {
  readonly messages: readonly Message[];
  readonly costUsd: number | undefined;
  /** Appends a user's text or other messages, such as tool results, and then the accepted answer. */
  step(input?: string | readonly Message[], options?: StepOptions): Promise<StepResult>;
}

export interface Arbitrator extends AutopilotControls {
  /** One step, whose whole history is in the request. */
  step(input: string | ModelRequest, options?: StepOptions): Promise<StepResult>;
  run(options?: RunOptions): Run;
  /** Success and cost of named runs, under DAA and under the premium model alone. */
  trial(): Promise<TrialStatus>;
}
