import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { scratchFile, startServer, type Running } from './rig.ts';

const LITELLM = 'litellm[proxy]==1.108.22';
const PORTKEY = '@portkey-ai/gateway@1.15.2';
export const BENCHMARK_KEY = 'sk-only-for-this-benchmark-on-loopback';
const root = resolve(import.meta.dirname, '../../..');
const venv = join(root, '.cache/peers/litellm');
const portkeyFolder = join(root, '.cache/peers/portkey');
const portkeyProgram = join(portkeyFolder, 'node_modules/@portkey-ai/gateway/build/start-server.js');

export interface Contender {
  name: string;
  isPeer: boolean;
  start(): Promise<Running>;
  headers?: Record<string, string>;
}

export function installPeers(): void {
  const run = (program: string, ...args: string[]): void =>
    void execFileSync(program, args, { stdio: ['ignore', 2, 2] });
  if (!existsSync(join(venv, 'bin/litellm'))) {
    run('python3', '-m', 'venv', venv);
    run(join(venv, 'bin/pip'), 'install', '--quiet', LITELLM);
  }
  if (!existsSync(portkeyProgram)) {
    mkdirSync(portkeyFolder, { recursive: true });
    run('npm', 'install', '--prefix', portkeyFolder, '--ignore-scripts', '--no-audit', '--no-fund', PORTKEY);
  }
}

export function contenders(upstream: Running): Contender[] {
  const workers = String(availableParallelism());
  return [
    daa(upstream, 'DAA', {}),
    daa(upstream, 'DAA with a budget', { budget: { totalUsd: 1e6 } }),
    portkey(upstream),
    liteLlm(upstream, `LiteLLM, uvicorn x ${workers}`, [
      '--num_workers',
      workers,
      '--timeout_worker_healthcheck',
      '120',
    ]),
    liteLlm(upstream, `LiteLLM, Granian x ${workers}`, ['--num_workers', workers, '--run_granian']),
  ];
}

function daa(upstream: Running, name: string, settings: object): Contender {
  const big = {
    provider: 'openai-compatible',
    model: 'big',
    baseUrl: `${upstream.url}/v1`,
    price: { input: 10, output: 40 },
  };
  const config = (): string =>
    scratchFile('daa.config.json', JSON.stringify({ premium: 'big', models: { big }, ...settings }));
  const program = [process.execPath, '--conditions=@daa/source', join(root, 'apps/cli/bin/daa.js')];
  return {
    name,
    isPeer: false,
    start: () => startServer((port) => [...program, 'serve', '--config', config(), '--port', String(port)]),
  };
}

// Headless and in production mode, it keeps no log. It has no telemetry.
function portkey(upstream: Running): Contender {
  const program = [process.execPath, '--import', join(import.meta.dirname, 'loopback-only.js'), portkeyProgram];
  return {
    name: 'Portkey',
    isPeer: true,
    start: () => startServer((port) => [...program, `--port=${port}`, '--headless'], { NODE_ENV: 'production' }),
    headers: { 'x-portkey-provider': 'openai', 'x-portkey-custom-host': `${upstream.url}/v1` },
  };
}

// No database, callbacks or request logs. Its price map and other lists come from the package, not the network.
function liteLlm(upstream: Running, name: string, flags: string[]): Contender {
  const config = {
    model_list: [
      { model_name: 'big', litellm_params: { model: 'openai/big', api_base: `${upstream.url}/v1`, api_key: 'unused' } },
    ],
    litellm_settings: { telemetry: false, num_retries: 0 },
    general_settings: { disable_spend_logs: true },
  };
  const localLists = [
    'MODEL_COST_MAP',
    'ANTHROPIC_BETA_HEADERS',
    'AUTOROUTER_PRESETS',
    'BLOG_POSTS',
    'POLICY_TEMPLATES',
  ];
  const env = {
    ...Object.fromEntries(localLists.map((list) => [`LITELLM_LOCAL_${list}`, 'True'])),
    LITELLM_MASTER_KEY: BENCHMARK_KEY,
    LITELLM_MODE: 'PRODUCTION',
    LITELLM_LOG: 'ERROR',
    LITELLM_RUST: 'True',
    HF_HUB_OFFLINE: '1',
  };
  const program = (): string[] => [
    join(venv, 'bin/litellm'),
    '--config',
    scratchFile('litellm.yaml', JSON.stringify(config)),
  ];
  return {
    name,
    isPeer: true,
    start: () => startServer((port) => [...program(), '--host', '127.0.0.1', '--port', String(port), ...flags], env),
  };
}
