import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { errorMessage } from '@daa/spec';
import type { Client } from './http/access.ts';
import { readJsonBody, sendJson } from './http/body.ts';
import { Fault, faultOf, INTERNAL_ERROR } from './http/fault.ts';
import type { Protocol } from './protocols/protocol.ts';
import type { Service } from './service.ts';
import { memoryWithin, type Memory } from './state/stores.ts';

/** A request that has a valid key, and is within the limits. */
export interface Admitted {
  client: Client;
  body: unknown;
  /** This client's own entries only. */
  memory: Memory;
  /** Fires when the client leaves, or the gateway stops waiting. */
  signal: AbortSignal;
}

type ErrorShape = Pick<Protocol, 'name' | 'errorBody'>;

/** Runs `work`, which ends the response, behind the keys and the limits. A failure is counted and sent. It never rejects. */
export function admit(
  service: Service,
  protocol: ErrorShape,
  { incoming, outgoing }: HttpBindings,
  work: (admitted: Admitted) => void | Promise<void>,
): Promise<void> {
  const { access, requests, intake, settings, stores, observer, log } = service;
  const serve = async (controller: AbortController): Promise<void> => {
    outgoing.on('close', () => outgoing.writableEnded || controller.abort());
    const claim = intake.claim();
    let client: Client | undefined;
    try {
      client = access.caller(incoming.headers);
      if (service.draining) throw new Fault(503, 'draining', 'The gateway is shutting down.');
      if (requests.size > settings.maxConcurrency)
        throw new Fault(
          429,
          'too_many_requests',
          `The gateway is at its limit of ${settings.maxConcurrency} requests at once.`,
        );
      // A short request can recall a long conversation.
      const memory = memoryWithin(client.name, stores.memory, claim.add);
      const body = await readJsonBody(incoming, settings.maxBodyBytes, claim);
      await work({ client, body, memory, signal: controller.signal });
      observer.request(protocol.name, client.name);
    } catch (error) {
      const fault = faultOf(error);
      if (fault.code === INTERNAL_ERROR)
        log(`A request failed: ${error instanceof Error ? error.stack : String(error)}`);
      observer.request(protocol.name, client?.name, fault);
      if (!incoming.complete) intake.discard(incoming);
      if (!outgoing.headersSent) sendFault(outgoing, protocol, fault);
    } finally {
      claim.release();
      if (!outgoing.writableEnded) outgoing.destroy();
    }
  };
  return requests.run(serve).catch((error: unknown) => log(`A failure could not be sent: ${errorMessage(error)}`));
}

export function sendFault(
  outgoing: ServerResponse,
  protocol: ErrorShape,
  fault: Fault,
  headers: OutgoingHttpHeaders = {},
): void {
  if (fault.status === 429 || fault.status === 503) headers['retry-after'] = String(fault.retryAfterSeconds ?? 1);
  // The provider has already retried. These clients' own retries would multiply the calls, and the bill.
  if (fault.status === 402 || fault.status === 502 || fault.status === 504) headers['x-should-retry'] = 'false';
  sendJson(outgoing, fault.status, protocol.errorBody(fault), headers);
}
