import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError, readJsonLines } from '@daa/io';
import type { z } from 'zod';

/** The paths of the matching files in a folder and below it, sorted. */
export async function listFiles(folder: string, pattern: RegExp): Promise<string[]> {
  try {
    const names = await readdir(folder, { recursive: true });
    return names
      .filter((name) => pattern.test(name))
      .sort()
      .map((name) => join(folder, name));
  } catch (cause) {
    throw fileError(folder, cause);
  }
}

export async function readRows<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>[]> {
  const rows: z.output<Schema>[] = [];
  for await (const { value } of readJsonLines(path, schema)) rows.push(value);
  return rows;
}
