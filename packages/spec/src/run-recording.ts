import type { Message } from './conversation.ts';
import type { Question, RecordedSample } from './recording.ts';

export interface RecordedStep extends Pick<RecordedSample, 'text' | 'toolCalls'> {
  costUsd?: number;
  /** What came back after the step: tool results, or the user's next turn. */
  then?: { role: Message['role']; content?: unknown }[];
}

/** One trial of one model on a whole task. */
export interface RecordedRun {
  success: boolean;
  costUsd: number;
  /** What the user's check said of the result. */
  passedCheck?: boolean;
  latencyMs?: number;
  steps?: RecordedStep[];
}

/** A line of a recording of whole runs. */
export interface RecordedTask extends Question {
  /** Tasks with the same value are copies, and count once. Without it, copies are told by their text. */
  group?: string;
  /** Trials by model name, with no prototype, so that any name is safe. */
  runs: Record<string, RecordedRun[]>;
}
