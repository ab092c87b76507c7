import { InvalidArgumentError, Option, type Command } from 'commander';
import { configOption, integerIn, jsonOption, numberIn, seedOption, type JsonFlag } from '../../options.ts';

const ARMS = ['daa', 'premium', 'economy'] as const;
type Arm = (typeof ARMS)[number];

export interface BenchFlags extends JsonFlag {
  config: string;
  data?: string;
  out?: string;
  split?: string;
  mode?: string;
  set?: Record<string, string>;
  arms?: Arm[];
  policy?: string;
  heuristic?: boolean;
  standIns?: boolean;
  limit?: number;
  shuffle?: boolean;
  seed: number;
  concurrency: number;
  budget?: number;
  maxSteps?: number;
  maxTokens?: number;
  interactive?: boolean;
  record?: string;
  rescore?: boolean;
}

function addSetting(text: string, settings: BenchFlags['set']): BenchFlags['set'] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected NAME=VALUE.');
  return { ...settings, [name]: value! };
}

function parseArms(text: string): Arm[] {
  const arms = text.split(',').map((name) => ARMS.find((arm) => arm === name.trim()));
  if (arms.includes(undefined)) throw new InvalidArgumentError(`Expected a list of ${ARMS.join(', ')}.`);
  return arms as Arm[];
}

export function defineBench(program: Command): void {
  program
    .command('bench')
    .description('run a benchmark through DAA, and compare it with each model alone')
    .argument('<name>', 'plancraft, financebench, browsecomp-plus, workbench, or the path of your own module')
    .option('--data <dir>', 'a copy of the upstream repository (default: where `daa data get` puts it)')
    .addOption(configOption())
    .option('--out <dir>', 'the folder of the log and the report; a run in it resumes (default: a new one in daa-runs)')
    .option('--split <name>', 'which tasks (default: the full test split)')
    .option('--mode <name>', 'financebench: evidence (default), closed-book or retrieval')
    .option('--set <name=value>', "one of the benchmark's own options; may be repeated", addSetting)
    .option('--arms <list>', `some of ${ARMS.join(',')} (default: all)`, parseArms)
    .option('--policy <file>', "replaces the configuration's policy")
    .option('--heuristic', 'plancraft: add the heuristic to the economy models')
    .addOption(
      new Option(
        '--stand-ins',
        'plancraft: the heuristic and the planner are the models; no configuration is read',
      ).conflicts('heuristic'),
    )
    .option('--limit <n>', 'take only the first tasks', integerIn(1))
    .option('--shuffle', 'shuffle the tasks before the limit is taken')
    .addOption(seedOption())
    .option('--concurrency <n>', 'episodes in flight at once', integerIn(1, 1000), 4)
    .option(
      '--budget <usd>',
      "the most to spend, resumed runs included (default: the configuration's budget.totalUsd)",
      numberIn(0),
    )
    .option('--max-steps <n>', "the most replies in an episode (default: the benchmark's limit)", integerIn(1))
    .option('--max-tokens <n>', 'the most output tokens for each call', integerIn(1))
    .option('--interactive', 'put escalations to you at the terminal')
    .addOption(
      new Option('--record <file>', 'ask every model at every step, and write a recording for `daa train`').conflicts([
        'arms',
        'policy',
      ]),
    )
    .addOption(
      new Option('--rescore', 'score the log in --out again; no model but the judge is called').conflicts('record'),
    )
    .addOption(jsonOption())
    .action(async (name: string, flags: BenchFlags) => (await import('./action.ts')).bench(name, flags));
}
