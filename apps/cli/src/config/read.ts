import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { importDefault, parseJson, readText } from '@daa/io';
import { InputError } from '@daa/spec';

/** The content of a JSON file, or the default export of a module. */
export async function readConfigFile(path: string): Promise<unknown> {
  if (!existsSync(path))
    throw new InputError(`${path}: no such file. Write one with \`daa init\`, or name yours with --config.`);
  if (!/\.[cm]?[jt]s$/.test(path)) return parseJson(await readText(path), path);
  const config = await importDefault(path);
  if (config === undefined) throw new InputError(`${path}: has no default export`);
  return config;
}

/** Paths in a configuration start from its own folder. */
export function besideConfig(configPath: string, path: string): string {
  return resolve(dirname(configPath), path);
}
