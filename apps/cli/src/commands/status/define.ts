import { Option, type Command } from 'commander';
import { configOption, jsonOption, type JsonFlag } from '../../options.ts';

export interface StoreFlags extends JsonFlag {
  config: string;
  route: string;
  redis?: string;
  store?: string;
}

/** The options of a command that opens the autopilot's state. */
export function withStoreOptions(command: Command): Command {
  return command
    .addOption(configOption())
    .option('--route <name>', "the gateway's route", 'daa')
    .addOption(
      new Option('--redis <url>', "the Redis or Valkey server that holds the gateway's state").env('DAA_REDIS_URL'),
    )
    .option('--store <file>', "the file of a library's fileStore, in place of the gateway's state")
    .addOption(jsonOption());
}

export function defineStatus(program: Command): void {
  withStoreOptions(program.command('status'))
    .description("show the autopilot's setting, its bound on the loss, the net saving, and what would save more")
    .action(async (flags: StoreFlags) => (await import('./action.ts')).status(flags));
}
