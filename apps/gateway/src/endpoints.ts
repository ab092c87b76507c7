import type { RequestListener } from 'node:http';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import { sendFault } from './admit.ts';
import { dashboardEndpoints } from './dashboard/endpoints.ts';
import { serveCall } from './exchange.ts';
import { Fault, faultOf, INTERNAL_ERROR } from './http/fault.ts';
import { healthOf } from './observe/status.ts';
import { serveOutcome } from './outcomes.ts';
import { chat } from './protocols/chat/index.ts';
import { messages } from './protocols/messages/index.ts';
import { unixSeconds } from './protocols/protocol.ts';
import { responses } from './protocols/responses/index.ts';
import type { Service } from './service.ts';
import { addSideEndpoints } from './side-endpoints.ts';

type Bindings = { Bindings: HttpBindings };

const PROTOCOLS = { '/v1/chat/completions': chat, '/v1/responses': responses, '/v1/messages': messages };

export function createListener(service: Service): RequestListener {
  const routed = getRequestListener(createEndpoints(service).fetch, { overrideGlobalObjects: false });
  const protocols = new Map(Object.entries(PROTOCOLS));
  return (incoming, outgoing) => {
    if (service.draining) outgoing.shouldKeepAlive = false;
    // The usual requests skip the router, which would add a twentieth to their time.
    const protocol = incoming.method === 'POST' && protocols.get(incoming.url!.split('?', 1)[0]!);
    void (protocol ? serveCall(service, protocol, { incoming, outgoing }) : routed(incoming, outgoing));
  };
}

function createEndpoints(service: Service): Hono<Bindings> {
  const { access, names, metrics } = service;
  const app = new Hono<Bindings>({ strict: false });
  const started = unixSeconds();

  // These write to Node's own response, which spares each request a set of web streams.
  for (const [path, protocol] of Object.entries(PROTOCOLS)) {
    app.post(path, async ({ env }) => {
      await serveCall(service, protocol, env);
      return RESPONSE_ALREADY_SENT;
    });
  }

  addSideEndpoints(app, service);

  app.post('/v1/outcomes', async ({ env }) => {
    await serveOutcome(service, env);
    return RESPONSE_ALREADY_SENT;
  });

  // One entry has the fields of both vendors' lists.
  const entry = (id: string): object => ({
    id,
    object: 'model',
    created: started,
    owned_by: 'daa',
    type: 'model',
    display_name: id,
    created_at: new Date(started * 1000).toISOString(),
  });
  app.get('/v1/models', (context) => {
    access.caller(context.env.incoming.headers);
    const { listed } = names;
    return context.json({
      object: 'list',
      data: listed.map(entry),
      has_more: false,
      first_id: listed[0],
      last_id: listed.at(-1),
    });
  });
  app.get('/v1/models/:id{.+}', (context) => {
    access.caller(context.env.incoming.headers);
    const id = context.req.param('id');
    names.resolve(id);
    return context.json(entry(id));
  });

  app.get('/health', (context) => {
    const health = healthOf(service);
    return context.json(health, health.status === 'ok' ? 200 : 503);
  });
  app.get('/metrics', async (context) => {
    access.requireAdmin(context.env.incoming.headers);
    await Promise.all(service.routes.map((route) => route.refresh()));
    return context.text(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType });
  });
  app.route('/', dashboardEndpoints(service));

  app.notFound((context) => {
    const message = `There is no such endpoint. The gateway takes POST requests at ${Object.keys(PROTOCOLS).join(', ')}.`;
    return refuse(context, new Fault(404, 'unknown_url', message));
  });
  app.onError((error, context) => {
    const fault = faultOf(error);
    if (fault.code === INTERNAL_ERROR) service.log(`A request failed: ${error.stack}`);
    return refuse(context, fault);
  });
  return app;
}

function refuse({ env, req }: Context<Bindings>, fault: Fault): Response {
  const protocol = 'anthropic-version' in env.incoming.headers ? messages : chat;
  const asksForPassword = fault.status === 401 && req.path === '/metrics';
  sendFault(env.outgoing, protocol, fault, asksForPassword ? { 'www-authenticate': 'Basic realm="DAA"' } : {});
  return RESPONSE_ALREADY_SENT;
}
