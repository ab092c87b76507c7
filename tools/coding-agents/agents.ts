// How to run each maker's program with no questions, no telemetry and no update check.
export interface ToolCall {
  name: string;
  arguments: object;
}

export interface Agent {
  /** On npm. */
  package: string;
  /** The provider that the agent's own maker would be. */
  premium: { provider: string; model: string; api?: string };
  command(task: string): string[];
  env: Record<string, string>;
  /** A user's own settings, under the home folder. `daa exec` must leave them as they are. */
  settings: { path: string; text: string };
  read(path: string): ToolCall;
  /** Each model words a description in its own way. */
  shell(command: string, description: string): ToolCall;
}

const CODEX_SETTINGS = `check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
`;

// Codex has one tool that runs JavaScript, from which the others are called.
function codexShell(cmd: string): ToolCall {
  return {
    name: 'functions__exec',
    arguments: { input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` },
  };
}

export const AGENTS: Record<string, Agent> = {
  claude: {
    package: '@anthropic-ai/claude-code@2.1.358',
    premium: { provider: 'anthropic', model: 'claude-opus-5-5' },
    command: (task) => ['claude', '-p', task, '--allowedTools', 'Read,Bash', '--permission-mode', 'default'],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_TELEMETRY: '1', DISABLE_AUTOUPDATER: '1' },
    settings: { path: '.claude/settings.json', text: '{"includeCoAuthoredBy": false}\n' },
    read: (path) => ({ name: 'Read', arguments: { file_path: path } }),
    shell: (command, description) => ({ name: 'Bash', arguments: { command, description } }),
  },
  codex: {
    package: '@openai/codex@0.177.4',
    premium: { provider: 'openai', model: 'gpt-6.1-sol', api: 'responses' },
    // The only commands are this script's own, and Codex's sandbox does not start in every container.
    command: (task) => ['codex', 'exec', '--skip-git-repo-check', '-c', 'sandbox_mode="danger-full-access"', task],
    env: {},
    settings: { path: '.codex/config.toml', text: CODEX_SETTINGS },
    read: (path) => codexShell(`cat ${path}`),
    shell: codexShell,
  },
  opencode: {
    package: 'opencode-ai@1.19.5',
    premium: { provider: 'anthropic', model: 'claude-opus-5-5' },
    command: (task) => ['opencode', 'run', task],
    env: Object.fromEntries(
      ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((part) => [
        `OPENCODE_DISABLE_${part}`,
        '1',
      ]),
    ),
    settings: {
      path: '.config/opencode/opencode.json',
      text: '{"$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-opus-5-5", "share": "disabled"}\n',
    },
    read: (filePath) => ({ name: 'read', arguments: { filePath } }),
    shell: (command, description) => ({ name: 'bash', arguments: { command, description } }),
  },
};
