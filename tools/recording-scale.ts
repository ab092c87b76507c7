// Records an agent's conversations on a long prefix and trains on them, through the program, with instant models.
// Usage: node --conditions=@daa/source tools/recording-scale.ts [CONVERSATIONS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import { agentSteps } from './speed/agent-steps.ts';

const conversations = Number(process.argv[2] ?? 200);
const folder = mkdtempSync(join(tmpdir(), 'daa-scale-'));
const CONFIG = `import { scriptedModel } from '${import.meta.resolve('@daa/spec/testing')}';
const model = (name, input) => {
  const scripted = scriptedModel(name, ({ messages }) => String(messages.length), { price: { input, output: input } });
  return { ...scripted, generate: (request) => scripted.generate(request).finally(() => scripted.requests.pop()) };
};
export default { premium: 'big', models: { small: model('small', 0.1), tiny: model('tiny', 0.1), big: model('big', 4) } };`;
const REPORT_USAGE = `process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())));`;

function measure(output: string, ...args: string[]): object {
  const program = ['--conditions=@daa/source', '--import', `data:text/javascript,${REPORT_USAGE}`];
  const daa = join(import.meta.dirname, '../apps/cli/bin/daa.js');
  const stdout = execFileSync(process.execPath, [...program, daa, ...args, '--out', output], {
    cwd: folder,
    stdio: 'pipe',
  });
  const usage = JSON.parse(String(stdout).trim().split('\n').at(-1)!) as NodeJS.ResourceUsage;
  return {
    'CPU s': Math.round((usage.userCPUTime + usage.systemCPUTime) / 1e5) / 10,
    'peak MB': Math.round(usage.maxRSS / 1e3),
    'file MB': Math.round(statSync(join(folder, output)).size / 1e5) / 10,
  };
}

try {
  await writeJsonLines(join(folder, 'tasks.jsonl'), agentSteps(conversations));
  writeFileSync(join(folder, 'daa.config.mjs'), CONFIG);
  console.log(`The task file has ${Math.round(statSync(join(folder, 'tasks.jsonl')).size / 1e6)} MB.`);
  console.log('record', measure('recording.jsonl', 'record', 'tasks.jsonl', '--config', 'daa.config.mjs'));
  console.log('train', measure('policy.json', 'train', 'recording.jsonl', '--premium', 'big'));
} finally {
  rmSync(folder, { recursive: true });
}
