import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasData } from '@daa/test-support';
import { useUpstream } from '@daa/test-support/upstream';
import { describe, expect, it } from 'vitest';
import { benchmarks, dataSources } from '../src/index.ts';

const sha256 = (content) => createHash('sha256').update(content).digest('hex');

it('has a source for each benchmark', () => {
  expect(dataSources.map(({ name }) => name)).toEqual([...benchmarks.keys()]);
});

describe.skipIf(!hasData).each(dataSources)('the pins of $name', ({ name, files, archive }) => {
  const copy = useUpstream(name);

  it('match the upstream files', () => {
    const hashOf = (path) => sha256(readFileSync(join(copy.folder, path)));
    expect(files.length).toBeGreaterThan(0);
    expect(files.map(({ path }) => ({ path, sha256: hashOf(path) }))).toEqual(files);
    if (!archive) return;
    const paths = archive.folders.flatMap((folder) =>
      readdirSync(join(copy.folder, folder)).map((file) => `${folder}/${file}`),
    );
    expect(
      sha256(
        paths
          .sort()
          .map((path) => `${hashOf(path)}  ${path}\n`)
          .join(''),
      ),
    ).toBe(archive.sha256);
  });
});
