import { resolve } from 'node:path';
import { InputError, type AutopilotStore } from '@daa/spec';
import { DEFAULT_ROUTE } from '../model-names.ts';
import { readSettings, type Log, type Settings } from '../settings.ts';
import { localStores } from './local.ts';
import { storeOfRoute, type Stores } from './stores.ts';

export async function openStores(
  settings: Settings,
  folder: string,
  redisUrl: string | undefined,
  log: Log,
): Promise<Stores> {
  if (redisUrl) return (await import('./redis.ts')).redisStores(redisUrl, settings, log);
  return localStores(resolve(folder, settings.stateFolder, 'ledger.db'), settings);
}

/** Where a gateway with these settings keeps one route's autopilot, for another process to read and grade. */
export async function openRouteStore(
  route: string,
  { gateway, folder, redisUrl }: { gateway: unknown; folder: string; redisUrl?: string },
): Promise<AutopilotStore & { close(): void }> {
  const settings = readSettings(gateway);
  const routes = new Set([DEFAULT_ROUTE, ...Object.keys(settings.routes)]);
  if (!routes.has(route)) throw new InputError(`"${route}" is not one of the routes: ${[...routes].join(', ')}`);
  const stores = await openStores(settings, folder, redisUrl, () => {});
  return { ...storeOfRoute(route, stores), close: () => stores.close() };
}
