import type { Command } from 'commander';
import { integerIn, jsonOption, seedOption, type JsonFlag } from '../../options.ts';

export interface DemoFlags extends JsonFlag {
  questions: number;
  save?: string;
  seed: number;
}

export function defineDemo(program: Command): void {
  program
    .command('demo')
    .description('watch the bill fall on simulated models, and train a policy on them; needs no key and no download')
    .option('--questions <n>', 'how many questions to simulate', integerIn(100, 200_000), 3000)
    .option('--save <recording>', 'also write the simulated recording, to try other commands on')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (flags: DemoFlags) => (await import('./action.ts')).demo(flags));
}
