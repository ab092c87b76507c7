import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

// npm hands its settings to scripts, and they would tie a user's project to this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry)|INIT_CWD|NODE_OPTIONS|NODE_PATH)/.test(name),
  ),
);

const scratch = mkdtempSync(join(tmpdir(), 'daa-release-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }), 300_000);

/** Runs a program and returns its output. A failure's message holds both of its streams. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 28 })).stdout;
  } catch (cause) {
    const { message, stdout } = cause as Error & { stdout?: string };
    throw new Error(`${message}\n${stdout}`, { cause });
  }
}

export function install(project: string, ...packages: string[]): Promise<string> {
  return run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...packages);
}

/** An empty project outside the checkout, as a new user would make one. */
export function newProject(): string {
  const folder = mkdtempSync(join(scratch, 'project-'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  return folder;
}
