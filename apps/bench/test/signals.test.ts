import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadBrowseCompPlus, loadPlanCraft, loadWorkBench } from '@daa/benchmarks';
import { readLines } from '@daa/io';
import { textOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { dataPath, hasData, scratchFolder } from '@daa/test-support';
import { plantedConflicts, queries, researcher, writeCorpus } from '@daa/test-support/corpus';
import { useUpstream } from '@daa/test-support/upstream';
import { describe, expect, it } from 'vitest';
import { runBench } from '../src/index.ts';

const DEAR = { price: { input: 20, output: 20 } };

function poolOf(cheapScript, premiumScript = cheapScript) {
  return {
    premium: scriptedModel('big', premiumScript, DEAR),
    economy: [scriptedModel('first', cheapScript), scriptedModel('second', cheapScript)],
  };
}

describe('sources that conflict', () => {
  it('are put to a person, and only those', async () => {
    const task = await loadBrowseCompPlus({ folder: await writeCorpus(), options: { encrypted: 'no' } });
    const escalations = [];
    const queryOf = ({ request }) => queries.find(({ query }) => query === textOf(request.messages[0]));
    const onEscalate = (escalation) => {
      escalations.push(escalation);
      return queryOf(escalation).answer;
    };
    const out = scratchFolder();
    const { arms } = await runBench(task, { arbitrator: { ...poolOf(researcher), onEscalate }, out, concurrency: 1 });
    expect(escalations.map((escalation) => queryOf(escalation).query_id)).toEqual(plantedConflicts);
    expect(escalations[0].attempts.map(({ text }) => text)).toEqual(['1902 [20]', '1902 [21]', '1911 [22]']);
    expect(arms[0]).toMatchObject({
      reasons: { 'sources-conflict': 3 },
      metrics: { conflicts: 0.5, rulingAccuracy: 1 },
    });
    expect(arms[1].metrics.conflicts).toBe(0);
    expect(JSON.parse(readFileSync(join(out, 'runs/daa/2.json'), 'utf8'))).toMatchObject({
      query_id: '2',
      status: 'completed',
    });
    expect(readFileSync(join(out, 'log.jsonl'), 'utf8')).not.toContain('In which year');
  });
});

describe.skipIf(!hasData)('an action that changes nothing', () => {
  const copy = useUpstream('plancraft');

  it('sends the next step to the premium model, though the cheap ones agree', async () => {
    const task = await loadPlanCraft(copy);
    const arbitrator = poolOf('move: from [C3] to [A1] with quantity 1', (request) =>
      task.standIns.premium.generate(request),
    );
    const { arms } = await runBench(
      { ...task, ids: task.ids.slice(0, 1) },
      { arbitrator, out: scratchFolder(), arms: ['daa', 'economy'] },
    );
    expect(arms[0]).toMatchObject({ accuracy: 1, steps: 2, reasons: { 'repeated-failure': 1 } });
    expect(arms[1]).toMatchObject({ accuracy: 0, steps: 30 });
  });
});

describe.skipIf(!hasData)('doubt over a long WorkBench run', () => {
  const copy = useUpstream('workbench');

  /** Makes the calls that GPT-4 made in its published run of each request, whatever they return. */
  async function replayOfGpt4() {
    const callsOf = new Map();
    for await (const { value } of readLines(dataPath('vectors', 'workbench-runs.jsonl.gz'))) {
      const { query, runs } = JSON.parse(value);
      callsOf.set(
        query,
        runs['gpt-4_all'].calls.filter((call) => call.name),
      );
    }
    return ({ messages }) => {
      const queryOf = (message) =>
        message.role === 'user' ? textOf(message).replace(/^The databases are back.*\n/, '') : '';
      const start = messages.findLastIndex((message) => callsOf.has(queryOf(message)));
      const done = messages.slice(start).filter(({ role }) => role === 'assistant').length;
      const call = callsOf.get(queryOf(messages[start]))[done];
      return call
        ? {
            toolCalls: [
              { id: `call_${messages.length}`, name: call.name.replace('.', '__'), arguments: call.arguments },
            ],
          }
        : 'Done.';
    };
  }

  it('triggers reviews that short runs do not need, and writes go to the premium model', async () => {
    const script = await replayOfGpt4();
    async function run(chain, limit, doubtThreshold) {
      const task = await loadWorkBench({ ...copy, options: { chain } });
      const arbitrator = { ...poolOf(script), doubtThreshold };
      const { arms, tasks } = await runBench(task, {
        arbitrator,
        out: scratchFolder(),
        arms: ['daa'],
        limit,
        shuffleSeed: 1,
        concurrency: 1,
      });
      const [{ steps, reasons }] = arms;
      console.log(`chain ${chain}, threshold ${doubtThreshold}: ${tasks} runs of ${steps.toFixed(1)} steps`, reasons);
      return arms[0];
    }
    const long = await run('15', 4, 1);
    expect(long.steps).toBeGreaterThan(30);
    expect(long.reasons.review).toBeGreaterThan(0);
    expect(long.reasons['irreversible-tool']).toBeGreaterThan(0);
    expect((await run('15', 4, 1000)).reasons.review).toBeUndefined();
    expect((await run('1', 60, 1)).reasons.review ?? 0).toBeLessThan(long.reasons.review);
  });
});
