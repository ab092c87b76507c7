import { InvalidArgumentError, Option, type Command } from 'commander';
import { configOption, integerIn, jsonOption, seedOption, type JsonFlag } from '../../options.ts';

/** How the rows of a task file or a log are read. */
export interface ReadingFlags {
  config: string;
  prompt?: string;
  system?: string;
  model?: Record<string, string>;
  score?: string;
}

export interface SamplingFlags extends ReadingFlags {
  sample?: number;
  seed: number;
}

export interface ImportFlags extends SamplingFlags, JsonFlag {
  out: string;
}

export const LOGS_DESCRIPTION =
  'files or folders: OpenAI or Anthropic batches; Langfuse, LangSmith, OpenTelemetry, LiteLLM or promptfoo exports; Claude Code or Codex transcripts; fine-tuning files; task files';

export function addReadingOptions(command: Command): Command {
  return command
    .option('--prompt <template>', "the user's message, made from a row's columns, as in 'Classify: {{Ticket}}'")
    .option('--system <template>', 'the system message, which may name columns too')
    .option(
      '--model <logged=name>',
      "take a logged model's answers for those of a pool model; may be repeated",
      modelName,
    )
    .option('--score <name>', 'the logged score that says whether an answer is right (0.5 or more)');
}

export function sampleOption(): Option {
  return new Option(
    '--sample <n>',
    'keep whole conversations, drawn at random, until they hold this many questions',
  ).argParser(integerIn(1));
}

function modelName(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, logged, name] = /^(.+)=(.+)$/.exec(text) ?? [];
  if (!logged || !name)
    throw new InvalidArgumentError('Expected the logged id and a name in the pool, as in gpt-4o=big.');
  return { ...earlier, [logged]: name };
}

export function defineImport(program: Command): void {
  const command = program
    .command('import')
    .description('turn logs into a recording, keeping the answers that were already paid for; calls no model')
    .argument('<logs...>', LOGS_DESCRIPTION)
    .addOption(configOption())
    .requiredOption('--out <recording>', 'the recording to write (.jsonl or .jsonl.gz)')
    .addOption(sampleOption());
  addReadingOptions(command)
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (logs: string[], flags: ImportFlags) => (await import('./action.ts')).importCommand(logs, flags));
}
