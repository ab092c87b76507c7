import { writeFileSync } from 'node:fs';
import { AGENT_LOG_CONFIG, writeAgentLog } from './agent-log.ts';
import type { Feature } from './measure.ts';
import { daa } from './program.ts';
import { prose, scratchPath } from './workloads.ts';

function importing(file: string, ...flags: string[]): () => Promise<unknown> {
  const config = scratchPath('daa.config.json');
  writeFileSync(config, JSON.stringify(AGENT_LOG_CONFIG));
  return () => daa('import', file, '--config', config, '--out', scratchPath('imported.jsonl'), ...flags);
}

export const importFeatures: Feature[] = [
  {
    name: 'daa import, a log of agents',
    unit: 'conversations',
    usual: 100,
    prepare(conversations) {
      const log = scratchPath('log.jsonl');
      writeAgentLog(log, conversations);
      return importing(log);
    },
  },
  {
    name: 'daa import, a table with a template',
    unit: 'rows',
    usual: 5000,
    prepare(rows) {
      const table = scratchPath('tickets.csv');
      const text = prose(50).replaceAll('"', '""');
      writeFileSync(
        table,
        ['Ticket,Label', ...Array.from({ length: rows }, (_, row) => `"${row} ${text}",billing`)].join('\n'),
      );
      return importing(table, '--prompt', 'Sort this: {{Ticket}}');
    },
  },
];
