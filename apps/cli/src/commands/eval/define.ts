import { Option, type Command } from 'commander';
import { integerIn, jsonOption, numberIn, seedOption, type JsonFlag } from '../../options.ts';
import { checkMissesOption, taskBudgetOption, type RunFlags } from '../../run-options.ts';

export interface EvalFlags extends JsonFlag, RunFlags {
  policy?: string;
  premium?: string;
  folds?: number;
  split?: 'random' | 'tag';
  ablations?: boolean;
  report?: string | false;
  stream?: number;
  train?: boolean;
  grade?: boolean;
  maxLoss?: number;
  seed: number;
  config?: string;
  encoder?: string;
}

export function defineEval(program: Command): void {
  const comparisonOption = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts('policy');
  program
    .command('eval')
    .description('replay a policy on a recording, or compare DAA with other routers by cross-validation')
    .argument('<recording>', 'answers of every model to your questions, as `daa record` writes them, or whole runs')
    .option('--policy <file>', 'replay this policy through the arbitrator')
    .option('--premium <model>', 'the model to compare with; a policy names its own')
    .addOption(comparisonOption('--folds <n>', 'folds of the comparison (default: 5)').argParser(integerIn(2, 100)))
    .addOption(comparisonOption('--split <by>', 'by tag, to measure new kinds of work').choices(['random', 'tag']))
    .addOption(comparisonOption('--ablations', 'also fit DAA without divergence, the encoder, PPO and Verify (slower)'))
    .addOption(
      new Option(
        '--stream <n>',
        'serve this many requests through the autopilot, trained on half of the questions and drawn from the rest',
      )
        .argParser(integerIn(10))
        .conflicts(['folds', 'split', 'ablations']),
    )
    .option('--no-train', 'with --stream, serve the untrained default')
    .option('--no-grade', 'with --stream, use no label, so that every disagreement counts as a loss')
    .option('--max-loss <points>', 'the points of accuracy that may be lost (default: 2)', numberIn(0, 99))
    .option('--report <file>', 'the HTML report to write (default for a comparison: daa-report.html)')
    .option('--no-report', 'write no report')
    .option(
      '--config <file>',
      'the configuration that you serve with, for its prices, judge, verifier, guards and parts',
    )
    .option('--encoder <name>', 'lexical (the default), minilm, or a .json file of weights')
    .addOption(checkMissesOption())
    .addOption(taskBudgetOption())
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (recording: string, flags: EvalFlags) => (await import('./action.ts')).evaluate(recording, flags));
}
