import type { Command } from 'commander';
import { jsonOption, seedOption, type JsonFlag } from '../../options.ts';

export interface PaperFlags extends JsonFlag {
  out: string;
  quick?: boolean;
  seed: number;
}

export function definePaper(program: Command): void {
  program
    .command('paper')
    .description("run the paper's simulated experiments, and report the figures beside its claims")
    .option('--out <folder>', 'where to write results.json and report.html', 'daa-paper')
    .option('--quick', 'a tiny run that shows the layout; its policies are barely trained')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (flags: PaperFlags) => (await import('./action.ts')).paper(flags));
}
