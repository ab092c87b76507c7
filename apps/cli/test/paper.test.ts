import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hasBrowser, openPage, pageFaults } from '@daa/test-support/browser';
import { runDaa } from '@daa/test-support/cli';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

describe('daa paper', () => {
  const folder = mkdtempSync(join(tmpdir(), 'daa-test-'));
  let results;

  beforeAll(async () => {
    const { status, stdout, stderr } = await runDaa(['paper', '--quick', '--json', '--out', folder]);
    expect(status, stderr).toBe(0);
    results = JSON.parse(stdout);
  }, 300_000);
  afterAll(() => rmSync(folder, { recursive: true }));

  it.each(['printed', 'tables'])('runs every experiment in the %s preset', (preset) => {
    const { main, tTests, ablations, sweep, strata, correlations, transfer } = results.presets[preset];
    expect([tTests, ablations, sweep, strata, correlations, transfer].map(({ length }) => length)).toEqual([
      6, 10, 5, 4, 4, 4,
    ]);
    expect(main.alwaysVerify.cost).toBe(preset === 'printed' ? 200 : 20);
    expect(tTests[0].difference).toBeCloseTo(main.daa.accuracy - main.economy.accuracy, 8);
    expect(sweep.find(({ costWeight }) => costWeight === 0.5).daa).toEqual(main.daa);
    for (const { daa, optimum } of sweep) expect(daa.reward).toBeLessThan(optimum.reward);
  });

  it('saves the results that it prints', () => {
    const saved = JSON.parse(readFileSync(join(folder, 'results.json'), 'utf8'));
    expect(saved).toMatchObject({
      version: 1,
      size: 'quick',
      headline: results.headline,
      errorGrowth: results.errorGrowth,
    });
  });

  it.skipIf(!hasBrowser)("writes a report that loads nothing, with our figures beside the paper's", async () => {
    const { page, errors, requests } = await openPage(pathToFileURL(join(folder, 'report.html')).href);
    const text = await page.innerText('body');
    expect(text).toContain('barely trained');
    expect(text).toContain(results.presets.tables.main.daa.reward.toFixed(2));
    expect(text).toContain('paper: 83.4%');
    expect(text).not.toMatch(/NaN|undefined/);
    expect(await page.locator('figure svg:visible').count()).toBe(6);
    expect(await pageFaults(page)).toEqual([]);
    expect(errors).toEqual([]);
    expect(requests).toHaveLength(1);
  });
});
