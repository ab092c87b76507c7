import type { Command } from 'commander';
import { integerIn, jsonOption, numberIn, seedOption, type JsonFlag } from '../../options.ts';

export interface ChainFlags extends JsonFlag {
  premium: string;
  steps?: number[];
  budget: number;
  seed: number;
  config?: string;
  encoder?: string;
}

const MAX_STEPS = 200;

export function defineChain(program: Command): void {
  program
    .command('chain')
    .description('chain recorded questions into runs with a budget, and compare PPO with a fixed policy for each step')
    .argument('<recording>', 'answers of every model to your questions, as `daa record` writes them')
    .requiredOption('--premium <model>', 'the model to compare with')
    .option('--steps <list>', 'lengths of chain, separated by commas (default: 5,20)', (text) =>
      text.split(',').map(integerIn(1, MAX_STEPS)),
    )
    .option(
      '--budget <percent>',
      "a chain's budget, in percent of the premium model's mean cost",
      numberIn(0.01, 1000),
      20,
    )
    .option(
      '--config <file>',
      'the configuration that you serve with, for its prices, judge, verifier, guards and parts',
    )
    .option('--encoder <name>', 'lexical (the default), minilm, or a .json file of weights')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (recording: string, flags: ChainFlags) => (await import('./action.ts')).chain(recording, flags));
}
