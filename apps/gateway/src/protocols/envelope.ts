// What the gateway itself reads of a request. The rest is read by @daa/providers/requests.
import type { IncomingHttpHeaders } from 'node:http';
import type { ModelRequest } from '@daa/spec';
import { z } from 'zod';

export const envelope = z.object({ model: z.string(), stream: z.boolean().nullish() });

/** These say who is calling or who pays, or describe the client's own connection. */
const NOT_FEATURES =
  /key|auth|secret|cookie|credential|signature|(^|-)token($|-id)|attestation|organization|project|workspace|account|profile|user|session|state|api-client|browser|^anthropic-(version|beta)$/;

/** Adds the headers that turn on a vendor's features, which `prefix` tells from the others. */
export function withFeatureHeaders(request: ModelRequest, given: IncomingHttpHeaders, prefix: RegExp): ModelRequest {
  let headers: Record<string, string> | undefined;
  for (const name in given)
    if (prefix.test(name) && !NOT_FEATURES.test(name)) (headers ??= {})[name] = String(given[name]);
  return headers && request.source ? { ...request, source: { ...request.source, headers } } : request;
}
