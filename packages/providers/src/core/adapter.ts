import type { ModelRequest, NativeTurn } from '@daa/spec';
import type { Draft } from './draft.ts';
import type { Feature } from './features.ts';
import type { CallIdRule } from './identifiers.ts';

export interface Plan {
  stream: boolean;
  /** What the model does not take. The request's own fields among these are already gone. */
  without: ReadonlySet<Feature>;
}

/** One vendor API: all that a provider must supply. Retries, time-outs, histories and costs are shared. */
export interface Adapter<Body = unknown> {
  api: NativeTurn['api'];
  endpoint: string;
  callIds: CallIdRule;
  /** What the model is known not to take, with this request. */
  lacks(request: ModelRequest): Feature[];
  /** The part of another model's native turn that this one can still use. */
  salvage?(turn: NativeTurn): NativeTurn | undefined;
  encode(request: ModelRequest, plan: Plan): Body;
  /** Makes one call, with no retry, and writes the reply to the draft. */
  send(body: Body, draft: Draft, signal: AbortSignal): Promise<void>;
}

export interface Connection {
  adapterFor(request: ModelRequest): Adapter;
  /** Kept out of error messages. */
  secrets: (string | null | undefined)[];
}

/** Adds a request's `vendorFields`. Objects are merged, so that one nested field does not erase its neighbours. */
export function withVendorFields<Body extends object>(body: Body, fields: Record<string, unknown> | undefined): Body {
  if (!fields) return body;
  const merged = Object.entries(fields).map(([name, value]) => {
    const own: unknown = body[name as keyof Body];
    return [name, isRecord(own) && isRecord(value) ? withVendorFields(own, value) : value];
  });
  return { ...body, ...(Object.fromEntries(merged) as object) };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
