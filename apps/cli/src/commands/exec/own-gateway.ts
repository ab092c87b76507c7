import type { GatewaySettings } from '@daa/gateway';
import { InputError, type DecisionRecord } from '@daa/spec';
import type { LoadedConfig } from '../../config/load.ts';
import { startConfigured, surviveStrayErrors } from '../serve/start.ts';
import { addToBill, emptyBill, type Bill } from './bill.ts';
import { PROGRAM_KEY } from './launch.ts';

const MAX_NOTICES = 20;

/**
 * Runs `work` beside a gateway on a free loopback port, and returns the bill once the last audit has ended.
 * The gateway takes any model name. With `pinned`, that route or pool model serves them all.
 */
export async function withOwnGateway<Result>(
  configPath: string,
  config: LoadedConfig,
  pinned: string | undefined,
  work: (url: string) => Promise<Result>,
): Promise<{ result: Result; bill: Bill }> {
  const settings = (config.gateway ?? {}) as GatewaySettings;
  // A configuration that has keys must not be open to everyone on the machine.
  const keys: GatewaySettings['keys'] =
    Object.keys(settings.keys ?? {}).length > 0 ? { exec: { env: 'PROGRAM_KEY' } } : {};
  const bill = emptyBill();
  // A program may own the terminal, so notices wait for the bill.
  const log = (message: string): void => {
    if (bill.notices.length < MAX_NOTICES && !bill.notices.includes(message)) bill.notices.push(message);
  };
  const onDecision = (record: DecisionRecord): void => {
    addToBill(bill, record);
    return config.options.onDecision?.(record);
  };
  const gateway = await startConfigured(configPath, config, {
    gateway: { ...settings, keys, aliases: aliasesFor(config, settings, pinned) },
    environment: { PROGRAM_KEY },
    port: 0,
    onDecision,
    log,
  });
  const stopSurviving = surviveStrayErrors(log);
  try {
    return { result: await work(gateway.url), bill };
  } finally {
    await gateway.close();
    stopSurviving();
  }
}

function aliasesFor(
  { options: { economy = [] }, models }: LoadedConfig,
  { aliases, routes }: GatewaySettings,
  pinned: string | undefined,
): Record<string, string> {
  if (pinned === undefined) {
    // An agent that asks for a cheap model, as for a title, would not have paid the premium price.
    const cheap = Object.fromEntries(economy.map(({ modelId, name }) => [modelId, name]));
    return { '*': 'daa', ...cheap, ...aliases };
  }
  const names = [...new Set(['daa', ...Object.keys(routes ?? {}), ...models.map(({ name }) => name)])];
  if (!names.includes(pinned)) throw new InputError(`--model: "${pinned}" is not one of ${names.join(', ')}`);
  return Object.fromEntries(['*', ...names].map((name) => [name, pinned]));
}
