import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import type { Memory } from '../state/stores.ts';

const LIFETIME_SECONDS = 12 * 3600;

/**
 * Browsers' sign-ins. A cookie is signed and holds no key, so it works on every replica and after a restart,
 * and stops working when an admin key changes.
 */
export class Sessions {
  readonly #secret: string;
  readonly #memory: Memory;

  constructor(secret: string, memory: Memory) {
    this.#secret = secret;
    this.#memory = memory;
  }

  async start(context: Context): Promise<void> {
    const session = `${Date.now() + LIFETIME_SECONDS * 1000}_${randomUUID()}`;
    await setSignedCookie(context, cookieName(context), session, this.#secret, {
      httpOnly: true,
      sameSite: 'Strict',
      secure: context.req.header('origin')?.startsWith('https:'),
      maxAge: LIFETIME_SECONDS,
    });
  }

  async isSignedIn(context: Context): Promise<boolean> {
    const session = await getSignedCookie(context, this.#secret, cookieName(context));
    if (!session || parseInt(session) < Date.now()) return false;
    // The dashboard is most needed when Redis is lost.
    const [ended] = await this.#memory.get([endedKey(session)]).catch(() => []);
    return ended === undefined;
  }

  async end(context: Context): Promise<void> {
    const session = await getSignedCookie(context, this.#secret, cookieName(context));
    if (session) await this.#memory.set(endedKey(session), 'ended');
    deleteCookie(context, cookieName(context));
  }
}

// A browser shares cookies between the ports of a host, where there may be several gateways.
function cookieName({ req }: Context): string {
  return `daa_session_${new URL(req.url).port}`;
}

// No client's name starts with a slash.
function endedKey(session: string): string {
  return `/signed-out:${session}`;
}
