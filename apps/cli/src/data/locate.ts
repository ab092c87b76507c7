import { join } from 'node:path';

/** Where `daa data get` puts a data set, and where other commands look for it. */
export function dataFolder(name: string): string {
  return join('daa-data', name);
}
