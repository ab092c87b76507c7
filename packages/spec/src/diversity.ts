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

export interface Diversity {
  /** Policies pin it, so it must change whenever the readings do. */
  readonly id: string;
  read(reply: Reply, request?: ModelRequest): Reading;
  /** Where present, the loop reads with this. A reading that fails sends the step to the premium model. */
  readAsync?(reply: Reply, request?: ModelRequest): Promise<Reading>;
  compare(first: Reading, second: Reading): Agreement;
  /** Jensen-Shannon divergence in nats: 0 when all agree, ln(n) when no two do. */
  divergence(readings: readonly Reading[]): number;
}
