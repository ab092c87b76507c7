import { Option, type Command } from 'commander';
import { jsonOption, numberIn, seedOption, type JsonFlag } from '../../options.ts';
import { checkMissesOption, taskBudgetOption, type RunFlags } from '../../run-options.ts';

export interface TrainFlags extends JsonFlag, RunFlags {
  premium: string;
  out: string;
  maxLoss: number;
  uncertified?: boolean;
  report?: string | false;
  split?: 'random' | 'tag';
  seed: number;
  config?: string;
  encoder?: string;
}

export function defineTrain(program: Command): void {
  program
    .command('train')
    .description('learn the cheapest policy that is shown to stay close to the premium model')
    .argument('<recording>', 'answers of every model to your questions, as `daa record` writes them, or whole runs')
    .requiredOption('--premium <model>', 'the model to stay close to')
    .requiredOption('--out <policy>', 'where to write the policy')
    .option('--max-loss <points>', 'the accuracy that may be lost, in percentage points', numberIn(0, 100), 2)
    .option('--uncertified', 'fit to every question and trust the estimate; the policy then has NO bound')
    .option(
      '--config <file>',
      'the configuration that you serve with, for its prices, judge, verifier, guards and parts',
    )
    .option('--encoder <name>', 'lexical (the default), minilm, or a .json file of weights')
    .addOption(
      new Option('--split <by>', 'by tag, to tune for kinds of work that the recording lacks').choices([
        'random',
        'tag',
      ]),
    )
    .addOption(checkMissesOption())
    .addOption(taskBudgetOption())
    .option(
      '--report <file>',
      'the HTML report to write, which quotes prompts and answers (default: beside the policy)',
    )
    .option('--no-report', 'write no report')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (recording: string, flags: TrainFlags) => (await import('./action.ts')).train(recording, flags));
}
