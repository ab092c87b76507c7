import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Answer, Delta, ModelRequest, NativeTurn, VendorDelta } from '@daa/spec';
import type { EventStream } from '../http/event-stream.ts';
import type { Fault } from '../http/fault.ts';
import type { Memory } from '../state/stores.ts';

export type Fields = Record<string, unknown>;

/** What a request cost, counting every call. An amount is null when a model has no price. */
export interface Bill {
  model: string;
  costUsd: number | null;
  savedUsd: number | null;
  /** Present when nothing confirmed the answer. */
  bestEffort?: true;
}

export interface ReplyStream {
  start(model: string): void;
  write(delta: Delta): void;
  end(answer: Answer, bill: Bill): void | Promise<void>;
  /** May come at any point, even before `start`. */
  fail(fault: Fault): void;
}

/** A client's request in the arbitrator's terms, with the means to answer it in the client's. */
export interface Call {
  model: string;
  streamed: boolean;
  request: ModelRequest;
  reply(answer: Answer, model: string): object | Promise<object>;
  stream(events: EventStream): ReplyStream;
}

export interface Protocol {
  name: string;
  /** `memory` holds this client's own entries only. */
  read(body: unknown, headers: IncomingHttpHeaders, memory: Memory): Call | Promise<Call>;
  errorBody(fault: Fault): object;
}

export function newId(prefix: string): string {
  return prefix + randomUUID().replaceAll('-', '');
}

export function unixSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

/** What the vendor said in the client's own wire shape. */
export function relayed({ deltas = [] }: Answer, kind: VendorDelta['kind']): Fields[] {
  return deltas.flatMap((delta) =>
    delta.type === 'vendor' && delta.kind === kind && 'fields' in delta ? [delta.fields] : [],
  );
}

/** An answer's native blocks, if a client of this API can read them. */
export function nativeBlocks({ native }: Answer, api: NativeTurn['api']): Record<string, unknown>[] {
  return native?.api === api ? (native.blocks as Record<string, unknown>[]) : [];
}
