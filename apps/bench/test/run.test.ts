import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeJsonLines } from '@daa/io';
import { ModelError } from '@daa/spec';
import { readRecording, readRunRecording } from '@daa/spec/files';
import { checkTask, scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { hasBrowser, openPage, pageFaults } from '@daa/test-support/browser';
import { describe, expect, it } from 'vitest';
import { recordedSteps, rescoreBench, runBench } from '../src/index.ts';
import { doubler, numberIn, pool, sums } from './sums.ts';

const callsOf = ({ premium, economy = [] }) =>
  [premium, ...economy].reduce((sum, model) => sum + model.requests.length, 0);
const billOf = ({ premium, economy }) =>
  [premium, ...economy].reduce((sum, model) => sum + (model.requests.length * model.price.output) / 1e6, 0);

const failing = (fault, fails) =>
  scriptedModel('big', (request) => {
    if (fails(numberIn(request))) throw new ModelError('it failed', { model: 'big', fault });
    return String(2 * numberIn(request));
  });

describe('runBench', () => {
  it("writes each model's episodes as a recording of whole runs", async () => {
    const out = scratchFolder();
    await runBench(sums, { arbitrator: pool(), out });
    const tasks = await readRunRecording(join(out, 'runs.jsonl'));
    expect(Object.keys(tasks[0].runs).sort()).toEqual(['big', 'small', 'tiny']);
    expect(tasks.filter(({ runs }) => runs.small[0].success)).toHaveLength(13);
    expect(tasks[0].runs.big[0].costUsd).toBeCloseTo(0.5);
  });

  it('compares DAA with each model alone, and counts every call', async () => {
    const arbitrator = pool();
    const progress = [];
    const summary = await runBench(sums, {
      arbitrator,
      out: scratchFolder(),
      onProgress: (...step) => progress.push(step),
    });
    expect(summary.arms.map(({ name, accuracy }) => [name, accuracy])).toEqual([
      ['daa', 1],
      ['premium:big', 1],
      ['economy:small', 0.65],
      ['economy:tiny', 0.95],
    ]);
    const [daa, premium, small] = summary.arms;
    expect(daa.costUsd * 20).toBeCloseTo(daa.calls.big * 0.5 + daa.calls.small * 0.01 + daa.calls.tiny * 0.02);
    expect(premium.comparison.saving).toBeCloseTo(1 - daa.costUsd / 0.5);
    expect(premium.comparison.saving).toBeGreaterThan(0);
    expect(small.comparison.pValue).toBeCloseTo(2 / 2 ** 7);
    expect(small.comparison.accuracyGap.value).toBeCloseTo(0.35);
    expect(daa.interval.low).toBeCloseTo(0.025 ** (1 / 20));
    expect(summary.spentUsd).toBeCloseTo(billOf(arbitrator));
    expect(progress.at(-1)).toEqual([80, 80]);
  });

  it('keeps as many episodes in flight as it is told to', async () => {
    let [inFlight, most] = [0, 0];
    const premium = scriptedModel('big', async () => {
      most = Math.max(most, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve));
      return String(inFlight--);
    });
    await runBench(sums, { arbitrator: { premium }, out: scratchFolder(), concurrency: 3 });
    expect(most).toBe(3);
  });

  it('resumes past a torn line, pays for nothing twice, and refuses the log of another run', async () => {
    const [arbitrator, out] = [pool(), scratchFolder()];
    const options = { arbitrator, out, arms: ['premium'] };
    expect((await runBench(sums, { ...options, limit: 5 })).tasks).toBe(5);
    appendFileSync(join(out, 'log.jsonl'), '{"type":"epis');
    expect(await runBench(sums, options)).toMatchObject({ tasks: 20, spentUsd: 10 });
    expect(callsOf(arbitrator)).toBe(20);
    await expect(runBench(sums, { ...options, maxSteps: 2 })).rejects.toThrow('"maxSteps" was 30, not 2');
    await expect(runBench(sums, { out, arbitrator: { premium: doubler('other', 1) } })).rejects.toThrow(
      '"premium" was',
    );
  });

  it("leaves another program's log.jsonl as it is", async () => {
    const out = scratchFolder();
    writeFileSync(join(out, 'log.jsonl'), '{"a":1}\n{"b":2}');
    await expect(runBench(sums, { arbitrator: pool(), out })).rejects.toThrow('is not the log of a benchmark run');
    expect(readFileSync(join(out, 'log.jsonl'), 'utf8')).toBe('{"a":1}\n{"b":2}');
  });

  it('stops within its budget, scores nothing that ran short, and goes on with more', async () => {
    const arbitrator = pool();
    const options = { arbitrator, out: scratchFolder(), maxOutputTokens: 1, budgetUsd: 5 };
    const first = await runBench(sums, options);
    expect(billOf(arbitrator)).toBeLessThanOrEqual(5);
    expect(billOf(arbitrator)).toBeGreaterThan(4.4);
    expect(first).toMatchObject({
      accuracy: 1,
      unfinished: 20 - first.tasks,
      stopped: expect.stringContaining('budget'),
    });
    await runBench(sums, options);
    expect(billOf(arbitrator)).toBeLessThanOrEqual(5);
    const last = await runBench(sums, { ...options, budgetUsd: 100 });
    expect(last).toMatchObject({ tasks: 20, accuracy: 1, unfinished: 0 });
    expect(last.spentUsd).toBeCloseTo(billOf(arbitrator));
  });

  it('never takes an unknown cost for zero', async () => {
    const arbitrator = { premium: scriptedModel('free', '0', { price: undefined }) };
    expect(await runBench(sums, { arbitrator, out: scratchFolder() })).toMatchObject({
      costUsd: undefined,
      spentUsd: undefined,
    });
    await expect(runBench(sums, { arbitrator, out: scratchFolder(), budgetUsd: 1 })).rejects.toThrow(
      'free has no price',
    );
  });

  it('counts an overflowing context as wrong, but plays an outage again', async () => {
    const run = (premium, out = scratchFolder()) => runBench(sums, { arbitrator: { premium }, out });
    expect((await run(failing('context-overflow', (number) => number === 3))).arms[0]).toMatchObject({
      accuracy: 0.95,
      brokeOff: 1,
    });
    const out = scratchFolder();
    expect(
      await run(
        failing('server', (number) => number === 3),
        out,
      ),
    ).toMatchObject({ tasks: 19, accuracy: 1, unfinished: 1 });
    expect(
      await run(
        failing('server', () => false),
        out,
      ),
    ).toMatchObject({ tasks: 20, accuracy: 1 });
    const dead = failing('auth', () => true);
    await expect(run(dead)).rejects.toThrow('No task was finished: big: it failed');
    expect(dead.requests.length).toBeLessThan(10);
  });

  it('keeps an episode whose judge was down, and only scores it on resuming', async () => {
    const judged = {
      ...sums,
      score: async (id, _, { judge }) => ({
        correct: (await judge({ messages: [{ role: 'user', content: id }] })).text !== '',
      }),
    };
    const options = { arbitrator: { premium: doubler('big', 50) }, out: scratchFolder(), limit: 3 };
    await expect(runBench(judged, { ...options, judge: failing('server', () => true) })).rejects.toThrow('it failed');
    expect(await runBench(judged, { ...options, judge: doubler('judge', 25) })).toMatchObject({
      tasks: 3,
      costUsd: 0.5,
      judgeUsd: 0.75,
      spentUsd: 2.25,
    });
  });

  it("records every model's answer to each step, with its label", async () => {
    const out = scratchFolder();
    await runBench(sums, { arbitrator: pool(), out, arms: ['recording'] });
    await writeJsonLines(join(out, 'steps.jsonl'), await recordedSteps(out));
    const steps = await readRecording(join(out, 'steps.jsonl'));
    expect(steps).toHaveLength(20);
    expect(steps[1]).toMatchObject({
      id: '1#0',
      messages: [{ role: 'user', content: 'Double 1' }],
      answers: { big: { correct: true, costUsd: 0.5 }, small: { text: '3', correct: false }, tiny: { correct: true } },
    });
    await expect(
      runBench({ ...sums, confidential: true }, { arbitrator: pool(), out, arms: ['recording'] }),
    ).rejects.toThrow('cannot be recorded');
  });
});

describe('rescoreBench', () => {
  it('gives the same summary from the log alone, and a new one under a new scorer', async () => {
    const [arbitrator, out] = [pool(), scratchFolder()];
    const summary = await runBench(sums, { arbitrator, out });
    const calls = callsOf(arbitrator);
    expect(await rescoreBench(sums, { out })).toEqual(summary);
    const stricter = { ...sums, score: (id, answer) => ({ correct: answer.length === 1 }) };
    expect((await rescoreBench(stricter, { out })).accuracy).toBe(0.25);
    expect(callsOf(arbitrator)).toBe(calls);
  });
});

describe('checkTask', () => {
  it('passes a sound task, and finds shared state and an outcome that is not JSON', async () => {
    await checkTask(sums);
    const shared = [];
    const leaky = {
      ...sums,
      start: (id) => ({ ...sums.start(id), step: () => void shared.push(id), outcome: () => shared }),
    };
    await expect(checkTask(leaky)).rejects.toThrow('a second episode differs');
    const unloggable = {
      ...sums,
      start: (id) => ({ ...sums.start(id), outcome: () => new Set([1]) }),
      score: (_, set) => ({ correct: set.size === 1 }),
    };
    await expect(checkTask(unloggable)).rejects.toThrow('scores differently as JSON');
  });
});

describe.skipIf(!hasBrowser)('the report', () => {
  it('shows the figures and the chart, keeps text as text, and loads nothing', async () => {
    const out = scratchFolder();
    await runBench({ ...sums, name: '<i>sums</i>', notes: ['<b>a note</b>'] }, { arbitrator: pool(), out });
    const { page, errors, requests } = await openPage(pathToFileURL(join(out, 'report.html')).href);
    expect(await page.textContent('h1')).toBe('Benchmark: <i>sums</i>');
    expect(await page.textContent('.note')).toBe('<b>a note</b>');
    expect(await page.locator('tr', { hasText: 'economy:small' }).first().innerText()).toContain('65.0%');
    expect(await page.locator('svg.wide circle').count()).toBe(4);
    await page.click('summary');
    expect(await page.locator('details tbody tr:visible').count()).toBe(8);
    expect(await pageFaults(page)).toEqual([]);
    expect([errors, requests.length]).toEqual([[], 1]);
  });
});
