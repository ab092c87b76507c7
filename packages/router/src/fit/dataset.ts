import type { RecordedStep, Replay, ReplayedCall } from '@daa/engine/replay';
import type { AnswerFormat, Candidate, Diversity, Encoding, ModelRequest, RecordedQuestion, Trace } from '@daa/spec';
import type { AnswerView } from '../features/observe.ts';

/** One recorded answer, read and graded. */
export interface Attempt {
  /** As the engine would see it if it were the only one. */
  candidate: Candidate;
  /** What a learned policy sees of it. Undefined for an attempt with a fault. */
  view: AnswerView | undefined;
  correct: boolean;
  costUsd: number;
  latencyMs?: number;
  /** Attempts at one question that agree have the same number. It is -1 for an attempt with a fault. */
  group: number;
  agreesWithPremium: boolean;
  /** What the verifier says of it, and what asking costs. */
  check?: { passed: boolean; costUsd: number };
}

export interface Row {
  question: RecordedQuestion;
  request: ModelRequest;
  trace: Trace;
  encoding: Encoding;
  /** What a learned policy sees of the task. */
  task: number[];
  /** Steps of one conversation, and copies of one question, have the same number. No split divides them. */
  conversation: number;
  /** Rows of one run follow each other, in the order of `step`. */
  run: number;
  step: number;
  recorded: RecordedStep;
  /** The mean cost of having the judge compare one more cheap answer. */
  judgeCostUsd: number;
  /** For each of `Dataset.models`, its samples in order: none where its answer is missing. */
  attempts: Attempt[][];
}

/** A recording with all the slow work done, so that many policies can be fitted to it and replayed on it. */
export interface Dataset {
  premium: string;
  /** Every model of the recording, the premium one first. */
  models: string[];
  /** The questions that the premium model answered, in the recording's order. */
  rows: Row[];
  /** How many questions were left out because the premium model did not answer them. */
  skipped: number;
  gradedBy: 'labels' | 'premium-agreement';
  /** What a reader of the results should know about the recording, in plain words. */
  notes: string[];
  encoderId: string;
  diversity: Diversity;
  /** A format that the replies keep to, which `diversity` follows. */
  answerFormat?: AnswerFormat;
  /** The engine, with the user's judge, verifier and guards. */
  replay: Replay;
}

/** What a policy did on one question. */
export interface Outcome {
  correct: boolean;
  /** Of every call. */
  costUsd: number;
  /** Undefined unless it was recorded for every call. */
  latencyMs?: number;
  called: string[];
  /** Empty when the step would have failed. */
  chosen: string;
  agreesWithPremium: boolean;
  calls: ReplayedCall[];
  /** The answers that it saw, in order. */
  asked: Attempt[];
}

export function premiumAttempt(row: Row): Attempt {
  return row.attempts[0]![0]!;
}
