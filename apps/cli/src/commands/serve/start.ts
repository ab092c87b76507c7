import { dirname } from 'node:path';
import { startGateway, type Gateway, type GatewayOptions, type GatewaySettings } from '@daa/gateway';
import { InputError } from '@daa/spec';
import type { LoadedConfig } from '../../config/load.ts';
import { encoderFor } from '../../config/parts.ts';

/** Starts the gateway of a configuration that was loaded with `policy: false`. */
export function startConfigured(
  configPath: string,
  { options, policyPath, gateway }: LoadedConfig,
  overrides: Partial<GatewayOptions>,
): Promise<Gateway> {
  return startGateway({
    ...options,
    gateway: gateway as GatewaySettings,
    policyPath,
    encoderFor,
    environment: process.env,
    folder: dirname(configPath),
    ...overrides,
  }).catch((cause: unknown) => {
    const isInConfig = cause instanceof InputError && /^(gateway|models): /.test(cause.message);
    throw isInConfig ? new InputError(`${configPath}: ${cause.message}`, { cause }) : cause;
  });
}

/**
 * A configuration's own code may throw from a timer, or leave a promise to reject, where no request can catch it.
 * That is logged, and the other requests go on. Returns the function that ends this.
 */
export function surviveStrayErrors(log: (message: string) => void): () => void {
  const report = (error: unknown): void =>
    log(`An error was thrown outside any request: ${error instanceof Error ? error.stack : String(error)}`);
  process.on('uncaughtException', report);
  return () => process.off('uncaughtException', report);
}
