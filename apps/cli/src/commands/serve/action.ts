import { loadConfig } from '../../config/load.ts';
import { note, print } from '../../output.ts';
import type { ServeFlags } from './define.ts';
import { startConfigured, surviveStrayErrors } from './start.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'];

export async function serve(flags: ServeFlags): Promise<void> {
  const config = await loadConfig(flags.config, { policy: false });
  const gateway = await startConfigured(flags.config, config, {
    host: flags.host,
    port: flags.port,
    policyPath: flags.policy ?? config.policyPath,
    redisUrl: flags.redis,
    log: note,
  });
  surviveStrayErrors(note);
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
