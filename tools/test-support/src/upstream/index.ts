import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { dataPath } from '../index.ts';

/** Unpacks a copy of an upstream repository for the suite that calls it. `folder` is set before its tests run. */
export function useUpstream(name: string): { folder: string } {
  const copy = { folder: '' };
  beforeAll(() => {
    copy.folder = mkdtempSync(join(tmpdir(), 'daa-test-'));
    const archive = dataPath('upstream', `${name}.tar.xz`);
    execFileSync('tar', ['-xf', archive, '-C', copy.folder, '--exclude=*oracle_trajectories*']);
  });
  afterAll(() => rmSync(copy.folder, { recursive: true, force: true }));
  return copy;
}
