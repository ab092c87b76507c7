import type { Answer, ModelRequest } from './model.ts';

/** Whether an answer is right. It is asked only about audits on which the two answers differ. Nothing is no grade. */
export type Grade = (answer: Answer, request: ModelRequest) => boolean | undefined | Promise<boolean | undefined>;

/** Where the autopilot's state outlives the process, and where replicas share it. */
export interface AutopilotStore {
  get(key: string): Promise<string | undefined>;
  /** Writes `next` if the key still holds `expected`, in one atomic step, and says whether it did. */
  swap(key: string, expected: string | undefined, next: string): Promise<boolean>;
}

export interface AutopilotOptions {
  /** The accuracy that may be lost against the premium model, as a fraction. The default, 0.02, is two points. */
  maxLoss?: number;
  grade?: Grade;
  /** False stops refitting, but not the audits or the moves along the ladder. */
  learn?: boolean;
  audit?: {
    /** The least share of cheap answers that is audited. 0 turns the autopilot off, and its bound with it. */
    sampleRate?: number;
    /** About the chance that 200 audits of sound work raise an alarm, which sends that work back to the top. */
    falseAlarmRate?: number;
    /** Keeps the text of ungraded disagreements, so that a person can review them. */
    keepText?: boolean;
  };
  /** Without one, the autopilot's state is kept in memory. */
  store?: AutopilotStore;
  /** Draws the lots. Uniform on [0, 1). */
  random?: () => number;
}

/** Figures over some steps. Losses are fractions of those steps, and costs count audits, probes and the judge. */
export interface AutopilotFigures {
  steps: number;
  /** Steps that a cheap model's answer served. */
  cheapSteps: number;
  audits: number;
  /** Audits on which the two answers differed. */
  disagreements: number;
  /** Disagreements that count as losses only because nothing has graded them. */
  ungraded: number;
  /** Negative where the cheap answers were the better ones. */
  estimatedLoss: number;
  /** The true loss is at most this, at the status's confidence. */
  lossBound: number;
  /** Undefined once a model without a price was called. */
  costUsd: number | undefined;
  /** The part of `costUsd` that was spent on audits and on judging them. */
  auditUsd: number | undefined;
  /** What the premium model alone would have cost. */
  premiumCostUsd: number | undefined;
  savedUsd: number | undefined;
}

/** One kind of work: the same tools, system prompt and form of answer. */
export interface KindStatus extends AutopilotFigures {
  /** A digest, which holds no text of a prompt. */
  id: string;
  /** In words, such as "12 tools, with a system prompt". */
  label: string;
  /** The place on the ladder, where 0 is the premium model alone. */
  setting: number;
  settingName: string;
  /** The share of its cheap answers that the plan now audits. */
  auditRate: number;
  /** How often a sudden rise in its losses has made it start again from the top. */
  alarms: number;
}

export interface AutopilotStatus extends AutopilotFigures {
  policy: string;
  /** `off` when there is nothing to steer, or audits are turned off. No bound is then kept, and `lossBound` is 1. */
  mode: 'on' | 'off';
  maxLoss: number;
  confidence: number;
  /** How many settings the ladder has. */
  settings: number;
  /** The busiest first. */
  kinds: KindStatus[];
  /** The one thing that would save more: a fixed label, and a sentence. */
  advice: { code: string; text: string };
}

/** A disagreement that waits for a person. The answers are in an order drawn by lot, so that the review is blind. */
export interface Review {
  id: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** The end of the conversation, as text. */
  request: string;
  answers: [first: string, second: string];
}

/** Which answer is better. `equal` when both are right, or both are wrong. */
export type ReviewVerdict = 'first' | 'second' | 'equal';

/** What an arbitrator offers beside its steps. */
export interface AutopilotControls {
  status(): Promise<AutopilotStatus>;
  /** The oldest first. Empty without `audit.keepText`. */
  reviews(): Promise<Review[]>;
  /** False when no such review is waiting. */
  review(id: string, verdict: ReviewVerdict): Promise<boolean>;
  /** Grades the disagreements of the run that steps named with their `run` option. A success makes them harmless. */
  report(run: string, outcome: { success: boolean }): Promise<void>;
  /** Resolves once the audits in flight have ended and the state is in the store. It never rejects. */
  flush(): Promise<void>;
}
