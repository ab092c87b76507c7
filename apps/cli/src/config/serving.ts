import type { ServingParts } from '@daa/training';
import { loadConfig } from './load.ts';
import { loadParts } from './parts.ts';
import { readConfigFile } from './read.ts';

/** All of a configuration that changes a policy's decisions or its bill. A file without models gives its parts alone. */
export async function loadServingParts(flags: { config?: string; encoder?: string }): Promise<ServingParts> {
  const parts = await loadParts(flags);
  if (flags.config === undefined || !Object.hasOwn(Object(await readConfigFile(flags.config)) as object, 'models'))
    return parts;
  const { options, models } = await loadConfig(flags.config, { policy: false, needsKeys: false });
  const { judge, verifier, irreversibleTools, doubtThreshold, parallel } = options;
  return { ...parts, pool: models, judge, verifier, irreversibleTools, doubtThreshold, parallel };
}
