// The table of docs/runs.md: DAA and the best fixed ladder on each set of whole runs, behind three simulated checks.
// Usage: node --conditions=@daa/source tools/run-results.ts FOLDER [SEED] [SET...]
import { join } from 'node:path';
import { formatPercent } from '@daa/report';
import { readRunRecording } from '@daa/spec/files';
import { crossValidateRuns, formatGap } from '@daa/training';

const PREMIUM = {
  'swe-bench': 'claude-fable-5',
  mcpmark: 'gpt-5-2-high',
  'bfcl-multi-turn': 'Claude Opus 4.6',
  'tau2-retail': 'claude-sonnet-4-6',
  'sql-agent': 'anthropic/claude-opus-4.7',
};
const [folder = 'daa-data', seed = '1', ...wanted] = process.argv.slice(2);

console.log('| Set | The simulated check misses | DAA | Fixed ladder | DAA less ladder | Verdict | Kept |');
console.log('|---|---|---|---|---|---|---|');
for (const [set, premium] of Object.entries(PREMIUM)) {
  if (wanted.length > 0 && !wanted.includes(set)) continue;
  const tasks = await readRunRecording(join(folder, `${set}.jsonl.gz`));
  for (const checkMisses of [0, 0.2, 1]) {
    const { methods, verdict, kept } = await crossValidateRuns(tasks, { premium, checkMisses, seed: Number(seed) });
    const costs = [methods.daa!, methods.fixedLadder!].map((each) => formatPercent(each.costWithinOnePoint.value));
    const kinds = Object.entries(kept).map(([kind, count]) => `${count} ${kind}`);
    const cells = [set, checkMisses, ...costs, formatGap(methods.fixedLadder!.daaGap), verdict, kinds.join(', ')];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
