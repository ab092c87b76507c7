import type { Command } from 'commander';
import { configOption, jsonOption, seedOption } from '../../options.ts';
import { addReadingOptions, LOGS_DESCRIPTION, sampleOption, type SamplingFlags } from '../import/define.ts';
import { addBuyingOptions, type RecordFlags } from '../record/define.ts';

export interface AssessFlags extends SamplingFlags, RecordFlags {
  open: boolean;
}

export const DEFAULT_BUDGET_USD = 5;
const DEFAULT_SAMPLE = 500;

export function defineAssess(program: Command): void {
  const command = program
    .command('assess')
    .description('say what DAA would have saved on your logs: import, record and eval in one; run it again to resume')
    .argument('<logs...>', LOGS_DESCRIPTION)
    .addOption(configOption())
    .option('--out <folder>', 'where the sample, the recording and the report are kept', 'daa-assessment')
    .addOption(sampleOption().default(DEFAULT_SAMPLE));
  addBuyingOptions(addReadingOptions(command), `the configuration's budget.totalUsd, or ${DEFAULT_BUDGET_USD}`)
    .option('--no-open', 'do not open the report in a browser')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (logs: string[], flags: AssessFlags) => (await import('./action.ts')).assess(logs, flags));
}
