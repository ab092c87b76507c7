// Points a program at a gateway through its environment and flags. None of the program's own files is written.
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { parseJson } from '@daa/io';

export interface Launch {
  /** The program, then its arguments. */
  command: string[];
  env: NodeJS.ProcessEnv;
}

/** Takes the place of the vendors' keys, of which the program has no need. It opens only this process's gateways. */
export const PROGRAM_KEY: string = `daa-${randomUUID()}`;
const LAUNCHERS = /^(npx|bunx|pnpx|pnpm|npm|yarn|node)$/;
const AGENTS = {
  claude: /^claude(-code)?(@.*|\.\w+)?$/,
  codex: /^codex(@.*|\.\w+)?$/,
};
/** Each would take Claude Code past the base URL, or give it a real key to send. */
const BYPASSES = [
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
  'ANTHROPIC_AUTH_TOKEN',
];

export function launchFor(command: readonly string[], url: string, given: NodeJS.ProcessEnv = process.env): Launch {
  const direct = [given.NO_PROXY ?? given.no_proxy, new URL(url).hostname].filter(Boolean).join();
  const env: NodeJS.ProcessEnv = {
    ...given,
    DAA_BASE_URL: url,
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_BASE: `${url}/v1`,
    ANTHROPIC_BASE_URL: url,
    GOOGLE_GEMINI_BASE_URL: url,
    OPENAI_API_KEY: PROGRAM_KEY,
    ANTHROPIC_API_KEY: PROGRAM_KEY,
    GEMINI_API_KEY: PROGRAM_KEY,
    OPENCODE_CONFIG_CONTENT: opencodeSettings(url, given.OPENCODE_CONFIG_CONTENT),
    NO_PROXY: direct,
    no_proxy: direct,
  };
  for (const name of BYPASSES) delete env[name];
  if (placeOf(AGENTS.claude, command) !== -1) {
    // Claude Code would ask whether to trust a new API key, and save the answer. It takes a token without asking.
    delete env.ANTHROPIC_API_KEY;
    env.ANTHROPIC_AUTH_TOKEN = PROGRAM_KEY;
  }
  const codex = placeOf(AGENTS.codex, command);
  return { command: codex === -1 ? [...command] : command.toSpliced(codex + 1, 0, ...codexFlags(url)), env };
}

/** Where the command names the agent: first, or after a launcher such as npx. */
function placeOf(agent: RegExp, command: readonly string[]): number {
  const place = command.findIndex((word) => !LAUNCHERS.test(basename(word)) && !/^(-|(exec|dlx)$)/.test(word));
  return place !== -1 && agent.test(basename(command[place]!)) ? place : -1;
}

// Codex reads no base URL from the environment.
function codexFlags(url: string): string[] {
  const provider = `{name="DAA",base_url="${url}/v1",wire_api="responses",env_key="OPENAI_API_KEY"}`;
  return ['-c', `model_providers.daa=${provider}`, '-c', 'model_provider="daa"'];
}

// opencode lays this over its settings files.
function opencodeSettings(url: string, given = '{}'): string {
  const own = parseJson(given, 'OPENCODE_CONFIG_CONTENT') as { provider?: object };
  const options = { baseURL: `${url}/v1`, apiKey: PROGRAM_KEY };
  const daa = { npm: '@ai-sdk/openai-compatible', name: 'DAA', options, models: { daa: { name: 'DAA' } } };
  const through = { anthropic: { options }, openai: { options } };
  return JSON.stringify({ ...own, model: 'daa/daa', provider: { ...own.provider, ...through, daa } });
}
