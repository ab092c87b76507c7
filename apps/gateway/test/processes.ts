import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findProgram, scratchFolder } from '@daa/test-support';
import { spawnDaa } from '@daa/test-support/cli';
import { onTestFinished } from 'vitest';
import { clientOf } from './harness.ts';

export const redisProgram = findProgram('redis-server', 'valkey-server');

export async function stop(child, signal = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

function printed(child, pattern) {
  onTestFinished(() => stop(child));
  return new Promise((resolve, reject) => {
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => pattern.test((output += chunk)) && resolve(pattern.exec(output)[0]));
    child.on('close', () => reject(new Error(`The process ended: ${output}`)));
  });
}

export function configFile(config) {
  const path = join(scratchFolder(), 'daa.config.json');
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Runs `daa serve` as a process of its own. */
export async function replica(configPath, args = [], env = {}) {
  const child = spawnDaa(['serve', '--config', configPath, '--port', '0', '--json', ...args], {
    env: { ...process.env, ...env },
  });
  return { child, ...clientOf(await printed(child, /http:[^"]+(?=")/)) };
}

export async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  let child;
  const start = (folder) => {
    child = spawn(redisProgram, [
      '--bind',
      '127.0.0.1',
      '--port',
      String(port),
      '--dir',
      folder,
      '--appendonly',
      'yes',
    ]);
    return printed(child, /Ready to accept/);
  };
  const folder = scratchFolder();
  await start(folder);
  return {
    url: `redis://127.0.0.1:${port}`,
    kill: () => stop(child),
    restart: ({ empty = false } = {}) => start(empty ? scratchFolder() : folder),
  };
}
