import { Option, type Command } from 'commander';
import { configOption, integerIn, jsonOption, type JsonFlag } from '../../options.ts';

export interface ServeFlags extends JsonFlag {
  config: string;
  port: number;
  host: string;
  policy?: string;
  redis?: string;
}

export function defineServe(program: Command): void {
  program
    .command('serve')
    .description("run a gateway that speaks OpenAI's and Anthropic's protocols")
    .addOption(configOption())
    .option('--port <n>', 'port to listen on; 0 takes a free one', integerIn(0, 65_535), 8787)
    .option('--host <address>', 'address to listen on; any but loopback needs a client key', '127.0.0.1')
    .option('--policy <file>', "policy file to follow, in place of the configuration's")
    .addOption(new Option('--redis <url>', 'Redis or Valkey server that replicas share').env('DAA_REDIS_URL'))
    .addOption(jsonOption())
    .action(async (flags: ServeFlags) => (await import('./action.ts')).serve(flags));
}
