import type { Answer, Model, ModelRequest } from './model.ts';

export interface Verdict {
  /** From 0 (surely right) to 1 (surely wrong). */
  error: number;
  /** What is wrong, for the model that retries. */
  critique?: string;
}

export interface VerifyContext {
  request: ModelRequest;
  answer: Answer;
  signal: AbortSignal;
  /** Calls a model under the step's budget and deadline, and adds the call to its bill. */
  ask(model: Model, request: ModelRequest): Promise<Answer>;
}

export interface Verifier {
  readonly name: string;
  /** False for an answer that the verifier cannot check, which then stays unverified. */
  applies?(answer: Answer): boolean;
  verify(context: VerifyContext): Verdict | Promise<Verdict>;
}
