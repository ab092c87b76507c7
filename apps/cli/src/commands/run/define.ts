import type { Command } from 'commander';
import { configOption, integerIn, jsonOption, type JsonFlag } from '../../options.ts';

export interface RunFlags extends JsonFlag {
  config: string;
  system?: string;
  tools?: string;
  maxTokens?: number;
}

export function defineRun(program: Command): void {
  program
    .command('run')
    .description('answer one prompt, and show who was asked, why, and at what cost')
    .argument('<prompt>', 'the prompt, or - to read it from standard input')
    .addOption(configOption())
    .option('--system <text>', 'a system prompt')
    .option('--tools <file>', "a JSON list of tools, in OpenAI's shape")
    .option('--max-tokens <n>', 'the most output tokens for each call', integerIn(1))
    .addOption(jsonOption())
    .action(async (prompt: string, flags: RunFlags) => (await import('./action.ts')).run(prompt, flags));
}
