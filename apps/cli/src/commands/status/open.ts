import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileStore, openAutopilot } from '@daa/core';
import { openRouteStore } from '@daa/gateway';
import { InputError, type AutopilotControls } from '@daa/spec';
import { readConfigFile } from '../../config/read.ts';
import type { StoreFlags } from './define.ts';

/** Runs `work` on the autopilot's stored state. It needs no vendor's key, and no running gateway. */
export async function withAutopilot(
  flags: StoreFlags,
  work: (autopilot: AutopilotControls) => Promise<void>,
): Promise<void> {
  const { config, route, redis: redisUrl, store: path } = flags;
  if (path !== undefined && !existsSync(path)) throw new InputError(`${path}: no such file`);
  const gatewayOf = async (): Promise<unknown> =>
    ((await readConfigFile(config)) as { gateway?: unknown } | null)?.gateway;
  const store =
    path === undefined
      ? await openRouteStore(route, { gateway: await gatewayOf(), folder: dirname(config), redisUrl })
      : fileStore(path);
  try {
    await work(openAutopilot(store));
  } finally {
    store.close();
  }
}
