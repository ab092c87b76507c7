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

/** Each is a provider of DAA's, with the vendor's API that it calls and that the client speaks. */
export const PROVIDERS = {
  'openai-compatible': { path: '/v1/chat/completions', vendor: 'openai', base: '/v1' },
  openai: { path: '/v1/chat/completions', vendor: 'openai', base: '/v1' },
  anthropic: { path: '/v1/messages', vendor: 'anthropic', base: '' },
};
export type Provider = keyof typeof PROVIDERS;

export interface Contender {
  name: string;
  isPeer: boolean;
  start(): Promise<Running>;
  headers?: Record<string, string>;
}

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: ['ignore', 2, 2] });
}

export function contenders(upstream: Running, provider: Provider): Contender[] {
  const workers = String(availableParallelism());
  const uvicorn = ['--num_workers', workers, '--timeout_worker_healthcheck', '120'];
  return [
    daa(upstream, provider, 'DAA', {}),
    daa(upstream, provider, 'DAA with a budget', { budget: { totalUsd: 1e6 } }),
    portkey(upstream, provider),
    liteLlm(upstream, provider, `LiteLLM, uvicorn x ${workers}`, uvicorn),
    liteLlm(upstream, provider, `LiteLLM, Granian x ${workers}`, ['--num_workers', workers, '--run_granian']),
  ];
}

export function startDaa(config: object): Promise<Running> {
  const program = [process.execPath, '--conditions=@daa/source', join(root, 'apps/cli/bin/daa.js')];
  const path = scratchFile('daa.config.json', JSON.stringify(config));
  return startServer((port) => [...program, 'serve', '--config', path, '--port', String(port)], { BENCHMARK_KEY });
}

function daa(upstream: Running, provider: Provider, name: string, settings: object): Contender {
  const baseUrl = upstream.url + PROVIDERS[provider].base;
  const big = { provider, model: 'big', baseUrl, apiKeyEnv: 'BENCHMARK_KEY', price: { input: 1, output: 4 } };
  return { name, isPeer: false, start: () => startDaa({ premium: 'big', models: { big }, ...settings }) };
}

// Headless and in production mode, it keeps no log. It has no telemetry.
function portkey(upstream: Running, provider: Provider): Contender {
  const program = [process.execPath, '--import', join(import.meta.dirname, 'loopback-only.js'), portkeyProgram];
  return {
    name: 'Portkey',
    isPeer: true,
    start() {
      if (!existsSync(portkeyProgram)) {
        mkdirSync(portkeyFolder, { recursive: true });
        run('npm', 'install', '--prefix', portkeyFolder, '--ignore-scripts', '--no-audit', '--no-fund', PORTKEY);
      }
      return startServer((port) => [...program, `--port=${port}`, '--headless'], { NODE_ENV: 'production' });
    },
    headers: { 'x-portkey-provider': PROVIDERS[provider].vendor, 'x-portkey-custom-host': `${upstream.url}/v1` },
  };
}

// No database, callbacks or request logs. Its price map and other lists come from the package, not the network.
function liteLlm(upstream: Running, provider: Provider, name: string, flags: string[]): Contender {
  const { vendor, base } = PROVIDERS[provider];
  const config = {
    model_list: [
      {
        model_name: 'big',
        litellm_params: { model: `${vendor}/big`, api_base: upstream.url + base, api_key: 'unused' },
      },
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
    start() {
      if (!existsSync(join(venv, 'bin/litellm'))) {
        run('python3', '-m', 'venv', venv);
        run(join(venv, 'bin/pip'), 'install', '--quiet', LITELLM);
      }
      return startServer((port) => [...program(), '--host', '127.0.0.1', '--port', String(port), ...flags], env);
    },
  };
}
