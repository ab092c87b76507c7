/** What a run policy knows of a finished attempt. Whether it truly succeeded is not among it. */
export interface SeenAttempt {
  model: string;
  passed: boolean;
  /** Undefined when it is not known. */
  costUsd: number | undefined;
  steps?: number;
}

export interface RunState {
  /** The characters in the task's text, where it is known. */
  taskLength?: number;
  attempts: readonly SeenAttempt[];
  budgetUsd?: number;
  /** Uniform on [0, 1), drawn once for the task. */
  lot: number;
  /** Whether a model that has had `tries` attempts can have another. A replay has only so many trials. */
  canTry?(model: string, tries: number): boolean;
}

/** `ladder-ended`: every rung was tried. `not-worth-it`: the rest would cost more than their chance is worth. */
export type GiveUpReason = 'ladder-ended' | 'not-worth-it' | 'budget';

export type RunDecision =
  | { action: 'attempt'; model: string }
  /** `attempt` is a place in `RunState.attempts`, and always one that passed. */
  | { action: 'accept'; attempt: number }
  | { action: 'give-up'; reason: GiveUpReason };

/** An attempt whose cost is unknown may have used any amount. */
export function spentUsd(attempts: readonly SeenAttempt[]): number {
  return attempts.reduce((sum, { costUsd = Infinity }) => sum + costUsd, 0);
}

export function triesOf(model: string, attempts: readonly { model: string }[]): number {
  return attempts.reduce((count, attempt) => count + Number(attempt.model === model), 0);
}
