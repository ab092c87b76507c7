import { dirname } from 'node:path';
import { startGateway, type GatewaySettings } from '@daa/gateway';
import { InputError } from '@daa/spec';
import { loadConfig } from '../../config/load.ts';
import { encoderFor } from '../../config/parts.ts';
import { note, print } from '../../output.ts';
import type { ServeFlags } from './define.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

export async function serve(flags: ServeFlags): Promise<void> {
  const { options, policyPath, gateway: settings } = await loadConfig(flags.config, { policy: false });
  const gateway = await startGateway({
    ...options,
    gateway: settings as GatewaySettings,
    host: flags.host,
    port: flags.port,
    policyPath: flags.policy ?? policyPath,
    encoderFor,
    redisUrl: flags.redis,
    environment: process.env,
    folder: dirname(flags.config),
    log: note,
  }).catch((cause: unknown) => {
    const isInConfig = cause instanceof InputError && /^(gateway|models): /.test(cause.message);
    throw isInConfig ? new InputError(`${flags.config}: ${cause.message}`, { cause }) : cause;
  });
  const stopped = stopSignal();
  print(flags, { url: gateway.url, mode: gateway.mode }, ({ url, mode }) =>
    [
      `Serving the model "daa" (mode: ${mode}).`,
      `  OpenAI base URL     ${url}/v1`,
      `  Anthropic base URL  ${url}`,
      `  Dashboard           ${url}/`,
    ].join('\n'),
  );
  await stopped;
  note('Finishing the requests in progress. Signal again to stop at once.');
  await gateway.close();
}

function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of STOP_SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
  });
}
