import type { IncomingHttpHeaders } from 'node:http';
import type { FinishReason, Usage } from '@daa/spec';

export type VendorApi = 'openai-chat' | 'openai-responses' | 'anthropic' | 'google' | 'embeddings';

export interface ReplyFields {
  text?: string;
  toolCalls?: { id?: string; name: string; arguments?: unknown }[];
  /** Disjoint counts, sent in each API's own way. Estimated when left out; `null` reports none. */
  usage?: Partial<Usage> | null;
  finishReason?: FinishReason;
  /** Sent signed or encrypted, and checked when it comes back. */
  thinking?: string;
  refusal?: string;
  /** Sent only when the request asks for them. */
  logprobs?: number[];
  delayMs?: number;
  /** An HTTP error, whose message is `error`. */
  status?: number;
  error?: string;
  headers?: Record<string, string>;
  /**
   * `hang` never answers. The others send two thirds of the reply, and then drop the connection (`cut`), close it
   * cleanly (`end`), keep it open (`stall`) or send an error event (`error`).
   */
  fault?: 'hang' | 'cut' | 'end' | 'stall' | 'error';
  /** Sent in place of a well-formed reply: the body, or a stream's list of events. */
  raw?: unknown;
}

export type VendorReply = string | ReplyFields;

export interface VendorCall {
  api: VendorApi;
  model: string;
  body: Record<string, unknown>;
  headers: IncomingHttpHeaders;
  stream: boolean;
  /** Fires when the client leaves before the reply is complete. */
  signal: AbortSignal;
  /** `rejected` is an HTTP error, `cut` a scripted fault, and `aborted` the client's doing. */
  outcome: 'pending' | 'completed' | 'rejected' | 'cut' | 'aborted';
  /** Resolves once the outcome is known. */
  settled: Promise<void>;
  status?: number;
  /** What a completed call is billed. */
  usage?: Usage;
}

export type VendorScript = (call: VendorCall) => VendorReply | Promise<VendorReply>;
