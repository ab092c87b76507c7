import { execSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { arbitrateRun } from '@daa/core';
import { runDaa } from '@daa/test-support/cli';
import { simulatedTasks } from '@daa/test-support/runs';
import { crossValidateRuns, trainRunPolicy } from '@daa/training';
import type { Feature } from './measure.ts';
import { scratchPath } from './workloads.ts';

const options = { premium: 'big', checkMisses: 0.05 };

export const runFeatures: Feature[] = [
  ...Object.entries({ 'train a run policy': trainRunPolicy, 'cross-validate runs': crossValidateRuns }).map(
    ([name, work]): Feature => ({
      name,
      unit: 'tasks',
      usual: 300,
      prepare(size) {
        const tasks = simulatedTasks(size);
        return () => work(tasks, options);
      },
    }),
  ),
  {
    name: 'arbitrateRun, trained',
    unit: 'training tasks',
    usual: 300,
    async prepare(size) {
      const { policy } = await trainRunPolicy(simulatedTasks(size), { ...options, uncertified: true });
      const attempt = (model: string): { model: string; costUsd: number } => ({ model, costUsd: 0.02 });
      return () => arbitrateRun({ policy, attempt, check: ({ model }) => model === 'big' });
    },
  },
  {
    name: 'daa exec --check',
    unit: 'files',
    usual: 2000,
    prepare(files) {
      const cwd = scratchPath(`checkout-${files}`);
      for (let file = 0; file < files; file++) {
        const folder = join(cwd, file % 4 === 0 ? 'src' : 'node_modules', String(file >> 6));
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, `${file}.js`), `// ${file}\n`.repeat(500));
      }
      const big = { provider: 'openai-compatible', model: 'unused', baseUrl: 'http://127.0.0.1:1/v1' };
      writeFileSync(join(cwd, 'daa.config.json'), JSON.stringify({ premium: 'big', models: { big } }));
      execSync('git init -q; echo node_modules > .gitignore; git add .', { cwd });
      return async () => {
        const { status, stderr } = await runDaa(['exec', '--check', 'true', '--', 'sh', '-c', 'date >> log'], { cwd });
        if (status !== 0) throw new Error(stderr);
      };
    },
  },
];
