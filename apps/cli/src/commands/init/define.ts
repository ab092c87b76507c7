import type { Command } from 'commander';
import { jsonOption, type JsonFlag } from '../../options.ts';

export interface InitFlags extends JsonFlag {
  out: string;
  force?: boolean;
}

export function defineInit(program: Command): void {
  program
    .command('init')
    .description('write a configuration from the vendor keys in the environment')
    .option('--out <file>', 'where to write it', 'daa.config.json')
    .option('--force', 'replace a file that exists')
    .addOption(jsonOption())
    .action(async (flags: InitFlags) => (await import('./action.ts')).init(flags));
}
