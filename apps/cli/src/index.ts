import { Command } from 'commander';
import { defineInit } from './commands/init/define.ts';

/** Runs the `daa` program. Each command loads its own code only when it is called, which keeps start-up short. */
export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command('daa')
    .description('Dynamic Agent Arbitrator: pay for the premium model only on the steps that need it.')
    .showHelpAfterError('Add --help to see the options.');
  const definitions = [defineInit];
  for (const define of definitions) define(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    const { errorMessage } = await import('@daa/spec');
    console.error(process.env.DAA_DEBUG ? error : `daa: ${errorMessage(error)}`);
    process.exitCode = 1;
  }
}
