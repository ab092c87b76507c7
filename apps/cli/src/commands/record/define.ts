import type { Command } from 'commander';
import { configOption, integerIn, jsonOption, numberIn, type JsonFlag } from '../../options.ts';
import { addReadingOptions, type ReadingFlags } from '../import/define.ts';

export interface RecordFlags extends ReadingFlags, JsonFlag {
  out: string;
  budget?: number;
  concurrency: number;
  samples: number;
  maxTokens?: number;
  dryRun?: boolean;
  yes?: boolean;
  trustGrades?: boolean;
}

export function addBuyingOptions(command: Command, defaultBudget: string): Command {
  return command
    .option('--budget <usd>', `the most to spend, resumed runs included (default: ${defaultBudget})`, numberIn(0))
    .option('--concurrency <n>', 'calls in flight at once', integerIn(1, 1000), 8)
    .option('--samples <n>', 'answers from each economy model to each question', integerIn(1, 16), 1)
    .option(
      '--max-tokens <n>',
      'the most output tokens for each call; a higher one buys cut-off answers again',
      integerIn(1),
    )
    .option('--dry-run', 'show the first request and the estimate, and call no model')
    .option('--yes', 'do not ask before spending, or when the spend passes the estimate')
    .option('--trust-grades', 'go on when the premium model seems nearly always wrong, or is often cut off');
}

export function defineRecord(program: Command): void {
  const command = program
    .command('record')
    .description('put a task file to every model of the pool, and grade the answers; run it again to resume')
    .argument('<tasks>', 'a task file (JSON Lines, JSON, YAML, CSV or .xlsx), a log, or a recording to complete')
    .addOption(configOption())
    .requiredOption('--out <recording>', 'the recording to write or complete (.jsonl or .jsonl.gz)');
  addBuyingOptions(addReadingOptions(command), "the configuration's budget.totalUsd")
    .addOption(jsonOption())
    .action(async (tasks: string, flags: RecordFlags) => (await import('./action.ts')).record(tasks, flags));
}
