import type { Command } from 'commander';
import { configOption, jsonOption, type JsonFlag } from '../../options.ts';
import { addCheckOptions, type CheckFlags } from './check/define.ts';

export interface ExecFlags extends JsonFlag, CheckFlags {
  config: string;
  model?: string;
}

export function defineExec(program: Command): void {
  const exec = program
    .command('exec')
    .description('run a program, such as claude, codex or opencode, through a gateway of its own, and print the bill')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .addOption(configOption())
    .option('--model <name>', 'the route or pool model that serves every request, whatever model the program names')
    .addOption(jsonOption())
    .action(async (command: string[], flags: ExecFlags) => (await import('./action.ts')).exec(command, flags));
  addCheckOptions(exec);
}
