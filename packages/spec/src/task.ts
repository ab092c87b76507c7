import type { Escalation } from './arbitrator.ts';
import type { Message } from './conversation.ts';
import type { Diversity } from './diversity.ts';
import type { Answer, Model, ModelRequest } from './model.ts';

type Awaitable<Value> = Value | Promise<Value>;

export type TaskReply = Pick<Answer, 'text' | 'toolCalls'>;

/** Asks a model under the run's budget, and adds the call to the bill. */
export type Ask = (request: ModelRequest) => Promise<TaskReply>;

export interface Score {
  correct: boolean;
  /** Further measures. Each is averaged over the cases that have it. */
  metrics?: Record<string, number>;
}

export interface ScoreContext {
  /** The judge model, for answers that no rule can grade. */
  judge: Ask;
  /** True when the episode broke off: a model failed, or the steps ran out. */
  brokeOff: boolean;
}

export interface CrossCheckContext {
  /** Puts a side question to the arbitrator, outside the episode's history. */
  ask: Ask;
  diversity: Diversity;
  /** Flags the case, and resolves to a person's answer if one is given. */
  escalate(escalation: Escalation): Promise<string | undefined>;
}

/** One attempt at one case. Episodes run side by side, so they share no state that changes. */
export interface Episode<Outcome = unknown> {
  /** The opening messages, and the tools. */
  readonly request: ModelRequest;
  /** Acts on the agent's reply. Returns what the agent sees next, or nothing when the episode is over. */
  step(reply: TaskReply): Awaitable<readonly Message[] | undefined>;
  /** What has happened so far, as JSON. It is logged, and is all that `Task.score` gets. */
  outcome(): Outcome;
  /** Labels a reply that the next step could take, for training. Without it, agreeing with premium is right. */
  grade?(reply: TaskReply, judge: Ask): Awaitable<boolean>;
  /** Runs after the last step, on DAA's arm only. */
  crossCheck?(context: CrossCheckContext): Promise<void>;
}

/** A benchmark: its cases, its environment and its scorer. */
export interface Task<Outcome = unknown> {
  readonly name: string;
  readonly ids: readonly string[];
  /** What the results depend on, such as the split. A run resumes only under the same settings. */
  readonly settings?: Readonly<Record<string, string | number>>;
  /** Caveats that are shown with the results. */
  readonly notes?: readonly string[];
  /** Replies allowed in an episode. By default, 30. */
  readonly maxSteps?: number;
  readonly irreversibleTools?: readonly string[];
  /** Set when the prompts must never be written to a file, which rules out recordings. */
  readonly confidential?: boolean;
  /** The accuracy that a policy trained on this task may lose by default, as a fraction. */
  readonly maxLoss?: number;
  /** Programs that can take the place of models. `note` says what they are, wherever they are used. */
  readonly standIns?: { economy: Model; premium: Model; note: string };
  start(id: string): Awaitable<Episode<Outcome>>;
  score(id: string, outcome: Outcome, context: ScoreContext): Awaitable<Score>;
  /** Measures that are not averages. */
  aggregate?(scores: readonly Score[]): Record<string, number>;
  /** The case's result in the format of the benchmark's authors, written as one JSON file. */
  runFile?(id: string, outcome: Outcome): unknown;
}

export interface TaskSource {
  /** Where the data lies. */
  folder: string;
  /** The benchmark's own options, such as `split`. */
  options?: Readonly<Record<string, string>>;
}

export type TaskLoader = (source: TaskSource) => Awaitable<Task>;
