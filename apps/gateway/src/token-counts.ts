import type { HttpBindings } from '@hono/node-server';
import { estimatePromptTokens } from '@daa/spec';
import { admit } from './admit.ts';
import { sendJson } from './http/body.ts';
import { prepare } from './preparation.ts';
import type { Protocol } from './protocols/protocol.ts';
import type { Service } from './service.ts';

/** The premium model's vendor counts, at no charge, if it speaks the protocol. Otherwise the count is an estimate. */
export function serveCount(
  service: Service,
  protocol: Protocol,
  bindings: HttpBindings,
  replyOf: (tokens: number) => object,
): Promise<void> {
  return admit(service, protocol, bindings, async ({ body, memory, signal }) => {
    const call = await protocol.read(body, bindings.incoming.headers, memory);
    const { premium } = service.names.resolve(call.model);
    const request = await prepare(call.request, premium, memory, service);
    const counted = await premium.countTokens?.(request, signal);
    const headers = { 'x-daa-count': counted === undefined ? 'estimate' : 'vendor' };
    sendJson(bindings.outgoing, 200, replyOf(counted ?? estimatePromptTokens(request)), headers);
  });
}
