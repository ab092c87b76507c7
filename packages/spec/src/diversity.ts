import type { ModelRequest, ToolCall } from './model.ts';

export interface Reply {
  text: string;
  toolCalls: readonly Pick<ToolCall, 'name' | 'arguments'>[];
}

/** What a reply comes down to. */
export interface Reading {
  /** `final` is a short or marked answer; `prose` is text in which none was found. */
  kind: 'tool-calls' | 'final' | 'prose' | 'empty';
  /** The answer as it was written. */
  value: string;
  /** The answer in canonical form. Equal keys always agree. */
  key: string;
}

/** `unknown` is for prose that cannot be shown to agree or to differ. It never counts as agreement. */
export type Agreement = 'same' | 'different' | 'unknown';

/** Where a reply's answer is, as plain data. The rest of a reply that keeps to it is not compared. */
export interface AnswerFormat {
  /** The answer is one of these, alone on the reply's first or last line. */
  labels?: readonly string[];
  /** The reply holds a JSON object, and only these fields matter. A dot reaches a nested one. */
  fields?: readonly string[];
  /** The answer follows this text, such as `Verdict:`. */
  before?: string;
  /** The answer ends at this text. By default it runs to the end of the reply. */
  after?: string;
}

export interface ReadReply {
  reply: Reply;
  reading: Reading;
  request?: ModelRequest;
}

/** One graded way in which two answers can be alike. It is evidence for a learned policy, and never agreement. */
export interface LikenessSignal<Prepared = unknown> {
  readonly name: string;
  /** Called once an answer. Returns plain data, or undefined where the signal says nothing of such an answer. */
  prepare(answer: ReadReply): Prepared | undefined;
  /** From 0 (nothing in common) to 1. Called for every pair, so keep it cheap. */
  compare(first: Prepared, second: Prepared): number;
}

export interface Diversity {
  /** Policies pin it, so it must change whenever the readings do. */
  readonly id: string;
  read(reply: Reply, request?: ModelRequest): Reading;
  /** Where present, the loop reads with this. A reading that fails sends the step to the premium model. */
  readAsync?(reply: Reply, request?: ModelRequest): Promise<Reading>;
  /** By default, the built-in ones. */
  readonly signals?: readonly LikenessSignal[];
  /** The same comparison, with the same id, following a format that a policy learned from its recording. */
  withFormat?(format: AnswerFormat): Diversity;
  compare(first: Reading, second: Reading): Agreement;
  /** Jensen-Shannon divergence in nats: 0 when all agree, ln(n) when no two do. */
  divergence(readings: readonly Reading[]): number;
}
