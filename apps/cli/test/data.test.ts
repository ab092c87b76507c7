import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readRecording } from '@daa/spec/files';
import { dataPath, hasData, scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';

function unpacked(archive) {
  const folder = join(scratchFolder(), 'repository');
  mkdirSync(folder);
  execFileSync('tar', ['xf', dataPath('upstream', `${archive}.tar.xz`), '-C', folder]);
  return folder;
}

/** Serves a folder at the addresses where GitHub serves a repository. */
async function mirrorOf(folder) {
  const server = createServer(({ url }, response) => {
    const path = /\/raw\/[\da-f]{40}\/(.+)/.exec(url)?.[1];
    if (path) createReadStream(join(folder, path)).pipe(response);
    else response.end(execFileSync('tar', ['cz', '-C', join(folder, '..'), 'repository'], { maxBuffer: 2 ** 28 }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('a file that differs from its pin is refused, and not kept', async () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'copy/topics-qrels'), { recursive: true });
  for (const name of ['qrel_evidence.txt', 'qrel_golds.txt'])
    writeFileSync(join(cwd, 'copy/topics-qrels', name), 'changed');
  const { status, stderr } = await runDaa(['data', 'get', 'browsecomp-plus', '--from', 'copy'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toMatch(/differs from texttron\/BrowseComp-Plus at commit/);
  expect(existsSync(join(cwd, 'daa-data'))).toBe(false);
});

describe.skipIf(!hasData)("with upstream's files", () => {
  test.each([
    ['gsm8k', 'gsm'],
    ['cruxeval', 'crux'],
  ])('%s downloads, and converts to the published labels', async (name, set) => {
    const [cwd, upstream] = [scratchFolder(), unpacked('zeroeval')];
    const { stdout, stderr } = await runDaa(['data', 'get', name, '--mirror', await mirrorOf(upstream), '--json'], {
      cwd,
    });
    expect(stderr).toMatch(/Licence: Apache-2.0/);
    const questions = await readRecording(join(cwd, JSON.parse(stdout).recording));
    const labels = (rows) =>
      rows.map(({ answers }) => Object.entries(answers).map(([model, { correct }]) => `${model} ${correct}`));
    expect(labels(questions)).toEqual(labels(await readRecording(dataPath('recordings', `${name}.jsonl.gz`))));

    const model = 'gpt-4o-2024-08-06';
    const published = JSON.parse(readFileSync(join(upstream, `result_dirs/${set}.summary.json`), 'utf8')).find(
      (row) => row.Model === model,
    );
    const correct = questions.filter((question) => question.answers[model].correct).length;
    expect(((100 * correct) / questions.length).toFixed(2)).toBe(published.Acc);
  });

  test("whole folders come from the repository's archive", async () => {
    const out = scratchFolder();
    const { status, stderr } = await runDaa([
      'data',
      'get',
      'plancraft',
      '--mirror',
      await mirrorOf(unpacked('plancraft')),
      '--out',
      out,
    ]);
    expect(status, stderr).toBe(0);
    expect(readdirSync(out, { recursive: true }).filter((path) => /recipes.*\.json$/.test(path))).toHaveLength(859);
  });

  test.each(['workbench', 'financebench', 'browsecomp-plus'])('a local copy of %s matches its pins', async (name) => {
    const { status, stderr } = await runDaa(['data', 'get', name, '--from', unpacked(name), '--out', scratchFolder()]);
    expect(status, stderr).toBe(0);
  });
});
