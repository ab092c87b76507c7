// Starts the servers that the gateway's benchmarks measure. Everything listens on loopback, and ends with the script.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const scratch = mkdtempSync(join(tmpdir(), 'daa-gateway-'));
const START_TIMEOUT_MS = 180_000;

export interface Running {
  url: string;
  /** Also the id of its process group. */
  pid: number;
  stop(): Promise<void>;
}

const groups = new Set<number>();
process.on('exit', () => {
  for (const pid of groups) process.kill(-pid, 'SIGKILL');
  rmSync(scratch, { recursive: true, force: true });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export function scratchFile(name: string, text: string): string {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The server gets only `env`, so a peer can find no key. */
export async function startServer(command: (port: number) => string[], env: NodeJS.ProcessEnv = {}): Promise<Running> {
  const port = await freePort();
  const [program, ...args] = command(port);
  const child = spawn(program!, args, {
    cwd: scratch,
    env: { HOME: scratch, ...env },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const pid = child.pid!;
  groups.add(pid);
  const exited = once(child, 'exit').then(() => groups.delete(pid));
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (output = (output + text).slice(-2000)));
  const url = `http://127.0.0.1:${port}`;
  const answers = (): Promise<boolean> =>
    fetch(`${url}/`).then(
      (response) => response.text().then(() => true),
      () => false,
    );
  for (const deadline = Date.now() + START_TIMEOUT_MS; !(await answers()); await sleep(200)) {
    if (!groups.has(pid) || Date.now() > deadline) throw new Error(`${program} did not start:\n${output}`);
  }
  return {
    url,
    pid,
    async stop() {
      process.kill(-pid, 'SIGKILL');
      await exited;
    },
  };
}

export function startUpstream(): Promise<Running> {
  return startServer((port) => [process.execPath, join(import.meta.dirname, 'upstream.ts'), String(port)]);
}
