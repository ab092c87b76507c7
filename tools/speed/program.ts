import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { writeJsonLines } from '@daa/io';
import { startVendorServer } from '@daa/test-support/vendors';
import type { Feature, Work } from './measure.ts';
import { conversationOf, prose, recordingFile, scratchPath, simulateRecording } from './workloads.ts';

// The built program, as users run it.
const PROGRAM = join(import.meta.dirname, '../../apps/cli/bin/daa.js');

const upstream = await startVendorServer(() => {
  upstream.calls.length = 0;
  return 'The answer is 42.';
});
const rates = { tiny: 0.05, small: 0.15, medium: 0.8, premium: 4 };
const models = Object.entries(rates).map(([model, rate]) => [
  model,
  { provider: 'openai-compatible', model, baseUrl: `${upstream.url}/v1`, price: { input: rate, output: 4 * rate } },
]);
export const config: string[] = ['--config', scratchPath('daa.config.json')];
writeFileSync(config[1]!, JSON.stringify({ premium: 'premium', models: Object.fromEntries(models) }));

const gateway = spawn(process.execPath, [PROGRAM, 'serve', '--port', '0', ...config, '--json'], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
const { url } = JSON.parse(String(await once(gateway.stdout, 'data'))) as { url: string };

export async function stopServers(): Promise<void> {
  gateway.kill();
  await upstream.close();
}

export function daa(...args: string[]): Promise<unknown> {
  return promisify(execFile)(process.execPath, [PROGRAM, ...args], { maxBuffer: 2 ** 28 });
}

function train(recording: string, policy: string): Promise<unknown> {
  return daa('train', recording, '--premium', 'premium', '--out', policy);
}

function onRecording(name: string, prepare: (recording: string) => Work | Promise<Work>): Feature {
  return { name, unit: 'questions', usual: 1300, prepare: async (size) => prepare(await recordingFile(size)) };
}

export const cliFeatures: Feature[] = [
  { name: 'daa run', unit: 'tokens', usual: 2000, prepare: (tokens) => () => daa('run', prose(tokens), ...config) },
  {
    name: 'daa record',
    unit: 'questions',
    usual: 300,
    async prepare(size) {
      const tasks = scratchPath('tasks.jsonl');
      await writeJsonLines(tasks, simulateRecording(size, 7));
      return () => daa('record', tasks, '--out', scratchPath('out.jsonl'), ...config);
    },
  },
  onRecording('daa train', (recording) => () => train(recording, scratchPath('policy.json'))),
  onRecording('daa eval --policy', async (recording) => {
    const policy = scratchPath('policy.json');
    await train(await recordingFile(3000), policy);
    return () => daa('eval', recording, '--policy', policy);
  }),
  onRecording(
    'daa eval --folds',
    (recording) => () => daa('eval', recording, '--premium', 'premium', '--report', scratchPath('report.html')),
  ),
  onRecording(
    'daa encoder train',
    (recording) => () => daa('encoder', 'train', recording, '--out', scratchPath('weights.json')),
  ),
  {
    name: 'daa sim',
    unit: 'steps',
    usual: 320_000,
    prepare: (steps) => () => daa('sim', '--preset', 'tables', '--steps', String(steps)),
  },
  {
    name: 'daa bench',
    unit: 'tasks',
    usual: 100,
    prepare(size) {
      const module = scratchPath('task.mjs');
      const episode = `(id) => ({ request: { messages: [{ role: 'user', content: 'Task ' + id }] }, step() {}, outcome: () => id })`;
      writeFileSync(
        module,
        `export default { name: 'one-step', ids: [...Array(${size}).keys()].map(String), start: ${episode}, score: () => ({ correct: true }) };`,
      );
      return () => daa('bench', module, '--out', scratchPath('run'), ...config);
    },
  },
];

function request(name: string, path: string, body: (messages: unknown) => object): Feature {
  return {
    name,
    unit: 'tokens',
    usual: 10_000,
    prepare(tokens) {
      const next = conversationOf(tokens);
      return async () => {
        const response = await fetch(url + path, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(body(next())),
        });
        const text = await response.text();
        if (!response.ok) throw new Error(`${name}: ${text}`);
      };
    },
  };
}

export const gatewayFeatures: Feature[] = [
  request('pass through', '/v1/chat/completions', (messages) => ({ model: 'premium', messages })),
  request('Chat Completions', '/v1/chat/completions', (messages) => ({ model: 'daa', messages })),
  request('Chat Completions, streamed', '/v1/chat/completions', (messages) => ({
    model: 'daa',
    messages,
    stream: true,
  })),
  request('Responses', '/v1/responses', (input) => ({ model: 'daa', input })),
  request('Messages', '/v1/messages', (messages) => ({ model: 'daa', messages, max_tokens: 1000 })),
  request('Gemini', '/v1beta/models/daa:generateContent', (messages) => ({
    contents: (messages as { role: string; content: string }[]).map(({ role, content: text }) => ({
      role: role === 'assistant' ? 'model' : 'user',
      parts: [{ text }],
    })),
  })),
];
