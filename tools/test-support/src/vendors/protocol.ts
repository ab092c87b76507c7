import { randomBytes } from 'node:crypto';
import type { FinishReason, Usage } from '@daa/spec';
import type { ReplyFields } from './script.ts';

/** A scripted reply with its gaps filled in. */
export interface Turn extends Pick<ReplyFields, 'thinking' | 'refusal' | 'logprobs'> {
  text: string;
  toolCalls: { id?: string; name: string; arguments: string }[];
  finishReason: FinishReason;
  usage: Usage | undefined;
}

export interface Exchange<Body> {
  model: string;
  body: Body;
  /** A signature that only this server gives, and only for this model. */
  sign(...contents: unknown[]): string;
}

export interface Protocol<Body = never> {
  /** Whether each server-sent event is named after its `type`. */
  namesEvents: boolean;
  lastLine?: string;
  /** Throws a `Rejection` for a request that the vendor answers with 400. */
  check(exchange: Exchange<Body>): void;
  whole(turn: Turn, exchange: Exchange<Body>): object;
  events(turn: Turn, exchange: Exchange<Body>): object[];
  error(status: number, message: string): object;
}

export class Rejection extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Rejection(message);
}

export function demandKnownFields(value: object, known: string): void {
  const names = known.split(/\s+/);
  for (const field of Object.keys(value)) demand(names.includes(field), `Unknown parameter: '${field}'.`);
}

export function randomId(prefix: string): string {
  return prefix + randomBytes(12).toString('hex');
}

/** Splits text as a stream would, a word at a time. */
export function pieces(text: string): string[] {
  return text.match(/\s*\S{1,12}|\s+/gu) ?? [];
}
