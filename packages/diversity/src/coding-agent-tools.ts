import type { ToolSettings, ToolSettingsByName } from '@daa/spec';

const READS: ToolSettings = { readOnly: true };

/** Settings for the built-in tools of Claude Code, Codex and opencode. Only text meant for the user is ignored. */
export const codingAgentTools: ToolSettingsByName = {
  // Claude Code
  Read: READS,
  Glob: READS,
  Grep: READS,
  LS: READS,
  NotebookRead: READS,
  WebFetch: READS,
  WebSearch: READS,
  Bash: { ignore: ['description'] },
  PowerShell: { ignore: ['description'] },
  Agent: { ignore: ['description'] },
  Task: { ignore: ['description'] },
  TodoWrite: { ignore: ['todos.activeForm'] },
  // Codex
  read_file: READS,
  list_dir: READS,
  grep_files: READS,
  view_image: READS,
  list_mcp_resources: READS,
  list_mcp_resource_templates: READS,
  read_mcp_resource: READS,
  shell: { ignore: ['justification'] },
  shell_command: { ignore: ['justification'] },
  exec_command: { ignore: ['justification'] },
  update_plan: { ignore: ['explanation'] },
  // opencode
  read: READS,
  glob: READS,
  grep: READS,
  list: READS,
  webfetch: READS,
  websearch: READS,
  codesearch: READS,
  todoread: READS,
  bash: { ignore: ['description'] },
};
