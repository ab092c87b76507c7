import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { InputError } from '@daa/spec';
import type { Allowance, Environment, Settings } from '../settings.ts';
import { Fault } from './fault.ts';

export interface Client extends Allowance {
  name: string;
  admin: boolean;
}

const MIN_KEY_LENGTH = 16;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i;
/** The one client of a gateway that has no keys. */
const LOCAL_CLIENT: Client = { name: 'local', admin: true, period: 'ever' };

/** Decides who is calling. It keeps the keys only as hashes, so a look-up's timing says nothing about a key. */
export class Access {
  readonly #clients = new Map<string, Client>();

  constructor(keys: Settings['keys'], environment: Environment, host: string) {
    for (const [name, { env, ...client }] of Object.entries(keys)) {
      const key = environment[env]?.trim();
      // The variable is not quoted, in case a key was written in its place.
      const place = `gateway: keys.${name}.env: the variable that it names`;
      if (!key) throw new InputError(`${place} is not set`);
      if (key.length < MIN_KEY_LENGTH) throw new InputError(`${place} must hold at least ${MIN_KEY_LENGTH} characters`);
      const twin = this.clientWith(key);
      if (twin) throw new InputError(`${place} holds the same key as keys.${twin.name}`);
      this.#clients.set(digest(key), { name, ...client });
    }
    if (this.#clients.size === 0 && !LOOPBACK.test(host))
      throw new InputError(
        `Other machines could reach "${host}", so it needs a client key. Add one under gateway.keys.`,
      );
  }

  get clients(): Client[] {
    return [...this.#clients.values()];
  }

  /** What sign-ins are signed with. Replicas share it, and it changes with any admin key. */
  get adminSecret(): string | undefined {
    const digests = [...this.#clients].filter(([, { admin }]) => admin).map(([keyDigest]) => keyDigest);
    return digests.length > 0 ? digests.sort().join() : undefined;
  }

  clientWith(key: string): Client | undefined {
    return this.#clients.get(digest(key));
  }

  get isShared(): boolean {
    return this.#clients.size > 1;
  }

  /** The caller of an endpoint that can spend money. */
  caller(headers: IncomingHttpHeaders): Client {
    if (headers.origin !== undefined) throw new Fault(403, 'browser_request', 'Requests from web pages are refused.');
    return this.#identify(headers, presentedKeys(headers));
  }

  /** Only here does a browser's password prompt count, as a browser repeats the password on any page's behalf. */
  requireAdmin(headers: IncomingHttpHeaders): void {
    const client = this.#identify(headers, [...presentedKeys(headers), basicPassword(headers)]);
    if (!client.admin) throw new Fault(403, 'not_admin', 'This needs a key that has "admin": true.');
  }

  #identify({ host = '' }: IncomingHttpHeaders, keys: (string | undefined)[]): Client {
    if (this.#clients.size === 0) {
      // A page can point its own name at this machine, but the browser still sends that name.
      if (LOOPBACK.test(host.replace(/:\d+$/, ''))) return LOCAL_CLIENT;
      throw new Fault(403, 'foreign_host', 'A gateway without client keys answers only to localhost.');
    }
    for (const key of keys) {
      const client = key && this.clientWith(key);
      if (client) return client;
    }
    throw new Fault(401, 'invalid_api_key', 'The client key is missing or wrong.');
  }
}

function digest(key: string): string {
  return hash('sha256', key);
}

function presentedKeys(headers: IncomingHttpHeaders): (string | undefined)[] {
  return [
    /^Bearer +(.*)/i.exec(headers.authorization ?? '')?.[1],
    headers['x-api-key']?.toString(),
    headers['x-goog-api-key']?.toString(),
  ];
}

function basicPassword({ authorization = '' }: IncomingHttpHeaders): string {
  const pair = Buffer.from(/^Basic +(.*)/i.exec(authorization)?.[1] ?? '', 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}
