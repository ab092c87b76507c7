import { Argument, Option, type Command } from 'commander';
import { jsonOption, type JsonFlag } from '../../options.ts';

const DATA_SETS = [
  'gsm8k',
  'cruxeval',
  'exams',
  'facts',
  'reasoning-gym',
  'plancraft',
  'financebench',
  'workbench',
  'browsecomp-plus',
  'swe-bench',
] as const;

export type DataSetName = (typeof DATA_SETS)[number];

export interface DataFlags extends JsonFlag {
  from?: string;
  mirror?: string;
  out?: string;
}

export function defineData(program: Command): void {
  program
    .command('data')
    .description('get public recordings and benchmark data')
    .command('get')
    .description('download a data set at its pinned commit, check it, and convert its answers into a recording')
    .addArgument(new Argument('<name>', 'the data set').choices(DATA_SETS))
    .option('--from <dir>', 'take the files from a local copy of the upstream repository')
    .addOption(new Option('--mirror <url>', 'a server that stands in for https://github.com').conflicts('from'))
    .option('--out <dir>', 'where to put it (default: daa-data/NAME)')
    .addOption(jsonOption())
    .action(async (name: DataSetName, flags: DataFlags) => (await import('./action.ts')).getData(name, flags));
}
