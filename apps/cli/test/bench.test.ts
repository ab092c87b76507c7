import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasData, scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { researcher, writeCorpus } from '@daa/test-support/corpus';
import { useUpstream } from '@daa/test-support/upstream';
import { startVendorServer } from '@daa/test-support/vendors';
import { describe, expect, it, onTestFinished } from 'vitest';

const OWN_BENCHMARK = `export default ({ options }) => ({
  name: 'echo',
  ids: Array.from({ length: Number(options.size) }, (_, index) => 'word' + index),
  start(id) {
    let said = '';
    return { request: { messages: [{ role: 'user', content: id }] }, step: ({ text }) => void (said = text), outcome: () => said };
  },
  score: (id, said) => ({ correct: said === id }),
});`;

/** A folder whose configuration points at a loopback server. */
async function project(script, names = ['big']) {
  const server = await startVendorServer(script);
  onTestFinished(() => server.close());
  const cwd = scratchFolder();
  const entry = (model) => [
    model,
    {
      provider: 'openai-compatible',
      model,
      baseUrl: `${server.url}/v1`,
      price: { input: model === 'big' ? 10 : 1, output: 1 },
    },
  ];
  writeFileSync(
    join(cwd, 'daa.config.json'),
    JSON.stringify({ premium: 'big', models: Object.fromEntries(names.map(entry)) }),
  );
  async function bench(...args) {
    const { status, stdout, stderr } = await runDaa(['bench', ...args, '--json'], { cwd });
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  return { server, cwd, bench };
}

describe('daa bench', () => {
  it('runs a module of your own, resumes after a kill, and scores the log again', async () => {
    const { server, cwd, bench } = await project(({ body }) => {
      if (server.calls.length === 6) child.kill('SIGKILL');
      return body.messages[0].content;
    });
    writeFileSync(join(cwd, 'echo.mjs'), OWN_BENCHMARK);
    const args = ['echo.mjs', '--set', 'size=10', '--out', 'run', '--concurrency', '1'];
    const child = spawnDaa(['bench', ...args], { cwd });
    expect((await once(child, 'close'))[1]).toBe('SIGKILL');

    const summary = await bench(...args);
    expect(summary).toMatchObject({ tasks: 10, accuracy: 1, costUsd: expect.any(Number) });
    expect(server.calls).toHaveLength(11);
    writeFileSync(join(cwd, 'echo.mjs'), OWN_BENCHMARK.replace('said === id', 'said === "word0"'));
    expect(await bench(...args, '--rescore')).toMatchObject({ accuracy: 0.1, costUsd: summary.costUsd });
    expect(server.calls).toHaveLength(11);
  });

  it('runs BrowseComp-Plus on a small corpus', async () => {
    const { cwd, bench } = await project(({ body }) => researcher(body), ['big', 'first', 'second']);
    const summary = await bench(
      'browsecomp-plus',
      '--data',
      await writeCorpus(),
      '--set',
      'encrypted=no',
      '--limit',
      '2',
    );
    expect(summary).toMatchObject({ tasks: 2, accuracy: 1 });
    expect(summary.arms[0].metrics.conflicts).toBe(0.5);
    expect(readFileSync(join(cwd, summary.report), 'utf8')).toContain('sources-conflict');
  });

  it('says how to get data that is missing, and leaves nothing behind', async () => {
    const cwd = scratchFolder();
    const { status, stderr } = await runDaa(['bench', 'workbench'], { cwd });
    expect([status, existsSync(join(cwd, 'daa-runs'))]).toEqual([1, false]);
    expect(stderr).toContain('daa data get workbench');
  });
});

describe.skipIf(!hasData)('daa bench, on the real tasks', () => {
  const [plancraft, workbench, financebench] = ['plancraft', 'workbench', 'financebench'].map(useUpstream);

  it('runs PlanCraft, with the heuristic as an economy model', async () => {
    const { bench } = await project(() => 'impossible:');
    const { arms, notes } = await bench('plancraft', '--data', plancraft.folder, '--heuristic', '--limit', '2');
    expect(arms.map(({ name, accuracy }) => [name, accuracy])).toEqual([
      ['daa', 0.5],
      ['premium:big', 0.5],
      ['economy:heuristic', 1],
    ]);
    expect(notes[0]).toContain('Stand-ins, not language models');
  });

  it('runs WorkBench', async () => {
    const search = { toolCalls: [{ name: 'calendar__search_events', arguments: {} }] };
    const { server, bench } = await project(({ body }) => (body.messages.at(-1).role === 'tool' ? 'Done.' : search));
    expect(await bench('workbench', '--data', workbench.folder, '--limit', '3')).toMatchObject({
      tasks: 3,
      accuracy: 0,
      settings: { layout: '2024' },
    });
    expect(JSON.parse(server.calls.at(-1).body.messages.at(-1).content)).toHaveLength(5);
  });

  it('runs FinanceBench, and bills the judge apart', async () => {
    const { bench } = await project(({ body }) =>
      body.messages[0].content.startsWith('You grade') ? 'correct: yes' : 'I cannot say.',
    );
    const summary = await bench('financebench', '--data', financebench.folder, '--mode', 'retrieval', '--limit', '4');
    expect(summary).toMatchObject({ tasks: 4, accuracy: 0.5 });
    expect(summary.judgeUsd).toBeGreaterThan(0);
    expect(summary.spentUsd).toBeCloseTo(4 * summary.costUsd + summary.judgeUsd, 9);
  });
});
