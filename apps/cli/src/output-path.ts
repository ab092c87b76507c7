import { realpath, stat } from 'node:fs/promises';
import { InputError } from '@daa/spec';

/** Refuses, before any slow work, an output path that is a folder or would replace one of the command's inputs. */
export async function checkOutputPath(
  flag: string,
  path: string,
  inputs: readonly (string | undefined)[],
): Promise<void> {
  const existing = (file: string): Promise<string | undefined> => realpath(file).catch(() => undefined);
  const target = await existing(path);
  if (target === undefined) return;
  if ((await stat(target)).isDirectory()) throw new InputError(`${flag}: ${path} is a folder; name a file`);
  for (const input of inputs) {
    if (input !== undefined && (await existing(input)) === target) {
      throw new InputError(`${flag}: ${path} is also an input, and would be lost; name another file`);
    }
  }
}
