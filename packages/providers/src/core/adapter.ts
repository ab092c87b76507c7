import type { Api, ModelRequest, NativeTurn } from '@daa/spec';
import type { Draft } from './draft.ts';
import type { Feature } from './features.ts';
import type { CallIdRule } from './identifiers.ts';
import type { Transport } from './transport.ts';

export interface Plan {
  stream: boolean;
  /** What the model does not take. The request's own fields among these are already gone. */
  without: ReadonlySet<Feature>;
}

export interface Sending {
  signal?: AbortSignal;
  /** Added to those of the connection. */
  headers?: Record<string, string>;
}

/** One vendor API: all that a provider must supply. Retries, time-outs, histories and costs are shared. */
export interface Adapter<Body = unknown> {
  api: Api;
  endpoint: string;
  callIds: CallIdRule;
  /** Whether a tool's result may hold images and documents. */
  hasRichResults?: boolean;
  /** What the model is known not to take, with this request. */
  lacks(request: ModelRequest): Feature[];
  /** The part of another model's turn, made through the same API, that this one can still use. */
  salvage?(blocks: NativeTurn['blocks']): NativeTurn['blocks'];
  encode(request: ModelRequest, plan: Plan): Body;
  /** Makes one call, with no retry, and writes the reply to the draft. */
  send(body: Body, draft: Draft, sending: Sending): Promise<void>;
  countTokens?(body: Body, sending: Sending): Promise<unknown>;
}

export interface Connection {
  adapters: Partial<Record<Api, Adapter>>;
  /** For the vendor's other endpoints. */
  transport?: Transport;
  /** Kept out of error messages. */
  secrets: (string | null | undefined)[];
}

/** How a model is reached. */
export interface Line {
  /** The vendor's name or base URL under which the catalogue lists the model. */
  listedUnder: string;
  /** The API for a request. It is known before the SDK is loaded. */
  apiFor(request: ModelRequest, without?: ReadonlySet<Feature>): Api;
  /** Loads the SDK and makes a client, on first use. */
  connect(): Promise<Connection>;
}
