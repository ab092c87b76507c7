import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

/** A proxy that hangs up, for whatever a program sends past loopback. */
export async function startDeadEnd(): Promise<{ url: string; close(): void }> {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => void server.close() };
}
