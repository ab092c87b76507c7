import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const repositoryRoot: string = resolve(import.meta.dirname, '../../..');

/** Whether `DAA_TEST_DATA` names the folder of recordings, traces and vectors that cannot be committed. */
export const hasData: boolean = Boolean(process.env.DAA_TEST_DATA);

/** Whether tests may download models from the Hugging Face hub. */
export const hasHub: boolean = process.env.DAA_TEST_HUB === '1';

export function dataPath(...parts: string[]): string {
  return resolve(repositoryRoot, process.env.DAA_TEST_DATA ?? '', ...parts);
}

/** The program's path, or undefined so that its tests skip. With `DAA_TEST_ALL=1` a missing program is a failure. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found && process.env.DAA_TEST_ALL === '1') throw new Error(`Not on the PATH: ${names.join(' or ')}`);
  return found;
}

/** A folder that is removed when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'daa-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
