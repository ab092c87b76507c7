import { Option, type Command } from 'commander';
import { jsonOption, seedOption, type JsonFlag } from '../../options.ts';

export interface EncoderTrainFlags extends JsonFlag {
  out: string;
  embedder: string;
  alsoTest?: string[];
  seed: number;
}

export interface EncoderEvalFlags extends JsonFlag {
  encoder: string;
}

const FILES = 'labelled traces or graded recordings, as JSON Lines';

export function defineEncoder(program: Command): void {
  const encoder = program.command('encoder').description('train or evaluate the trace encoder');
  encoder
    .command('train')
    .description('train encoder weights, and score them on held-out tasks beside baselines')
    .argument('<files...>', FILES)
    .requiredOption('--out <file>', 'where to write the weights')
    .addOption(
      new Option('--embedder <name>', 'how text is embedded').choices(['lexical', 'minilm']).default('lexical'),
    )
    .option('--also-test <files...>', 'further files that are only scored')
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (files: string[], flags: EncoderTrainFlags) => (await import('./action.ts')).train(files, flags));
  encoder
    .command('eval')
    .description('score an encoder on files that it was not trained on')
    .argument('<files...>', FILES)
    .option('--encoder <name-or-file>', 'lexical, minilm, or a weights file', 'lexical')
    .addOption(jsonOption())
    .action(async (files: string[], flags: EncoderEvalFlags) => (await import('./action.ts')).evaluate(files, flags));
}
