import type { IncomingHttpHeaders } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { validate } from '@daa/io';
import { z } from 'zod';
import { admit } from './admit.ts';
import type { Client } from './http/access.ts';
import { sendJson } from './http/body.ts';
import { chat } from './protocols/chat/index.ts';
import type { Service } from './service.ts';

const RUN_HEADER = 'x-daa-run';

// A header cannot carry other letters reliably, and the name must match the one in the outcome's body.
const nameSchema = z
  .string()
  .trim()
  .regex(/^[ -~]{1,200}$/, 'expected 1 to 200 ASCII characters');
const outcomeSchema = z.object({ run: nameSchema, success: z.boolean() });

/** Each key has its own names, so no client can report on another's run. */
function scoped(name: string, client: Client): string {
  return JSON.stringify([client.name, name]);
}

export function runOf(headers: IncomingHttpHeaders, client: Client): string | undefined {
  const name = headers[RUN_HEADER];
  return name ? scoped(validate(nameSchema, name, RUN_HEADER), client) : undefined;
}

/** Takes a client's word on whether a run succeeded, for the audits and the trial of every route that served it. */
export function serveOutcome(service: Service, bindings: HttpBindings): Promise<void> {
  return admit(service, { ...chat, name: 'outcomes' }, bindings, async ({ client, body }) => {
    const { run, success } = validate(outcomeSchema, body, 'request');
    await Promise.all(service.routes.map(({ arbitrator }) => arbitrator.report(scoped(run, client), { success })));
    sendJson(bindings.outgoing, 200, { run, success });
  });
}
