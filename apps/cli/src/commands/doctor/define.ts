import type { Command } from 'commander';
import { configOption, jsonOption, type JsonFlag } from '../../options.ts';

export interface DoctorFlags extends JsonFlag {
  config: string;
  offline?: boolean;
}

export function defineDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check each model with one short call, its price, and the policy')
    .addOption(configOption())
    .option('--offline', 'call no model, and so spend nothing')
    .addOption(jsonOption())
    .action(async (flags: DoctorFlags) => (await import('./action.ts')).doctor(flags));
}
