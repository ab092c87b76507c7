// Measures `daa import --sample` on a simulated LiteLLM log of agents: time, and the most memory that it held.
// Usage: node --conditions=@daa/source tools/import-scale.ts [GIGABYTES...]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AGENT_LOG_CONFIG, CONVERSATION_BYTES, writeAgentLog } from './speed/agent-log.ts';

const REPORT_USAGE = `data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))`;
const program = join(import.meta.dirname, '../apps/cli/bin/daa.js');

for (const gigabytes of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [0.3, 3]) {
  const cwd = mkdtempSync(join(tmpdir(), 'daa-import-'));
  try {
    writeFileSync(join(cwd, 'daa.config.json'), JSON.stringify(AGENT_LOG_CONFIG));
    writeAgentLog(join(cwd, 'log.jsonl'), Math.ceil((gigabytes * 1e9) / CONVERSATION_BYTES));
    const command = `"$0" --conditions=@daa/source --import "$1" "$2" import log.jsonl --sample 500 --out out.jsonl 2>&1`;
    const output = execFileSync('sh', ['-c', command, process.execPath, REPORT_USAGE, program], {
      cwd,
      encoding: 'utf8',
    });
    const usage = JSON.parse(output.trim().split('\n').at(-1)!) as NodeJS.ResourceUsage;
    const seconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
    const size = statSync(join(cwd, 'log.jsonl')).size / 1e9;
    console.log(
      `${size.toFixed(2)} GB: ${seconds.toFixed(1)} s of CPU, ${Math.round(usage.maxRSS / 1000)} MB. ${/^Kept.*/m.exec(output)}`,
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
