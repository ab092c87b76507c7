import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createNetwork, networkSchema } from '@daa/policy-ppo';
import { scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { describe, expect, it } from 'vitest';
import { checkpointing } from '../src/commands/sim/checkpoint-file.ts';

async function simJson(...args) {
  const { status, stdout, stderr } = await runDaa(['sim', '--json', ...args]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

describe('daa sim', () => {
  // The printed preset is the harder one. Only the evaluation is smaller than the default.
  it("trains by default to 98% of the optimum's reward", { timeout: 300_000 }, async () => {
    const { policies } = await simJson('--preset', 'printed', '--lambda', '0.5', '--episodes', '4000');
    expect(Object.keys(policies)).toEqual(['ppo', 'optimum', 'economy', 'premium', 'hybrid', 'random', 'alwaysVerify']);
    expect(policies.ppo.reward / policies.optimum.reward).toBeGreaterThan(0.98);
    expect(policies.ppo.reward).toBeLessThan(policies.optimum.reward);
    expect(policies.alwaysVerify).toMatchObject({ accuracy: 1, cost: 200 });
  });

  it("passes the paper's headline without seeing the true error", { timeout: 300_000 }, async () => {
    const flags = '--preset tables --state deployable --lambda 2.5 --steps 200000 --episodes 4000'.split(' ');
    const { ppo } = (await simJson(...flags)).policies;
    expect(ppo.accuracy).toBeGreaterThan(0.834);
    expect(ppo.cost).toBeLessThanOrEqual(11.19);
  });

  it('writes a network and a checkpoint, and resumes only the same run', async () => {
    const folder = scratchFolder();
    const [checkpoint, out] = [join(folder, 'run.json'), join(folder, 'network.json')];
    const flags = ['--steps', '2560', '--episodes', '50', '--checkpoint', checkpoint];
    const first = await simJson(...flags, '--out', out);
    expect(createNetwork(networkSchema.parse(JSON.parse(readFileSync(out, 'utf8')))).featureCount).toBe(66);

    const resumed = await runDaa(['sim', ...flags, '--resume']);
    expect(resumed.stdout).toMatch(new RegExp(`ppo .* ${first.policies.ppo.reward.toFixed(2)} ±`));

    const { simulator } = JSON.parse(readFileSync(checkpoint, 'utf8'));
    const resume = (options) => checkpointing({ checkpoint, resume: true }, options);
    await expect(resume({ ...simulator, preset: 'tables' })).rejects.toThrow(
      'preset "printed", but this run has "tables"',
    );
    await expect(checkpointing({ checkpoint }, simulator)).rejects.toThrow('already exists');
    await expect(checkpointing({ resume: true }, simulator)).rejects.toThrow('needs --checkpoint');
    writeFileSync(checkpoint, JSON.stringify({ version: 1, simulator }));
    await expect(resume(simulator)).rejects.toThrow('run.json: training: is missing');
  });
});
