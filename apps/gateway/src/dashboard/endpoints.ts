import { validate } from '@daa/io';
import type { HttpBindings } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { Fault } from '../http/fault.ts';
import type { Service } from '../service.ts';
import { overviewPage } from './page.ts';
import { reviewPage } from './reviews.ts';
import { Sessions } from './sessions.ts';
import { signInPage } from './sign-in.ts';

type Bindings = { Bindings: HttpBindings };

const PAGE_HEADERS = { 'cache-control': 'no-store', 'x-frame-options': 'DENY' };
const MAX_FORM_BYTES = 8192;
const SEE_OTHER = 303;
const verdictForm = z.object({ route: z.string(), id: z.string(), verdict: z.enum(['first', 'second', 'equal']) });

/** The pages. Their links are relative, so they also work under a proxy's prefix. */
export function dashboardEndpoints(service: Service): Hono<Bindings> {
  const { access, routes, stores } = service;
  const sessions = access.adminSecret === undefined ? undefined : new Sessions(access.adminSecret, stores.memory);
  const app = new Hono<Bindings>();
  const smallForm = bodyLimit({
    maxSize: MAX_FORM_BYTES,
    onError() {
      throw new Fault(413, 'request_too_large', `A form may hold ${MAX_FORM_BYTES} bytes.`);
    },
  });

  const signedIn: MiddlewareHandler<Bindings> = async (context, next) => {
    try {
      if (!(await sessions?.isSignedIn(context))) access.requireAdmin(context.env.incoming.headers);
    } catch (error) {
      if (access.clients.length === 0) throw error;
      const isClientKey = (error as Fault).status === 403;
      return context.html(
        signInPage(!!sessions, isClientKey ? 'client' : undefined),
        isClientKey ? 403 : 401,
        PAGE_HEADERS,
      );
    }
    return next();
  };

  app.get('/', signedIn, async (context) =>
    context.html(await overviewPage(service, context.req.query('days')), 200, PAGE_HEADERS),
  );
  app.get('/reviews', signedIn, async (context) =>
    context.html(await reviewPage(routes, Number(context.req.query('skip'))), 200, PAGE_HEADERS),
  );
  app.post('/reviews', fromThisSite, signedIn, smallForm, async (context) => {
    const { route, id, verdict } = validate(verdictForm, await context.req.parseBody(), 'form');
    // Someone else may have judged it first. The next one is shown either way.
    await routes.find(({ name }) => name === route)?.arbitrator.review(id, verdict);
    return context.redirect(`reviews${new URL(context.req.url).search}`, SEE_OTHER);
  });
  app.post('/sign-in', fromThisSite, smallForm, async (context) => {
    const { key } = await context.req.parseBody();
    const client = typeof key === 'string' ? access.clientWith(key.trim()) : undefined;
    if (!sessions || !client?.admin)
      return context.html(signInPage(!!sessions, client ? 'client' : 'unknown'), client ? 403 : 401, PAGE_HEADERS);
    await sessions.start(context);
    return context.redirect('./', SEE_OTHER);
  });
  app.get('/sign-in', (context) => context.redirect('./', SEE_OTHER));
  app.post('/sign-out', fromThisSite, async (context) => {
    await sessions?.end(context);
    return context.redirect('./', SEE_OTHER);
  });
  return app;
}

// Any page can post a form here, and a cookie's SameSite does not stop one from another port or subdomain.
const fromThisSite: MiddlewareHandler<Bindings> = ({ req }, next) => {
  const [site, origin] = [req.header('sec-fetch-site'), req.header('origin')];
  const isOwn = site ? site === 'same-origin' : origin === undefined || URL.parse(origin)?.host === req.header('host');
  if (!isOwn) throw new Fault(403, 'browser_request', "Only the gateway's own pages may send this.");
  return next();
};
