import { readJson, validate } from '@daa/io';
import { checkContents } from './check-contents.ts';
import { fromVersion1 } from './migrate.ts';
import type { PolicyFile } from './policy-file.ts';
import { fileSchema, headSchema } from './schema.ts';
import { z } from 'zod';

/** Brings a policy file up to date, and checks its shape and its contents. `place` names it in errors. */
export function parsePolicyFile(value: unknown, place: string): PolicyFile {
  const head = validate(headSchema, value, place);
  const file = validate(fileSchema, head.version === 1 ? fromVersion1(head, place) : value, place);
  if (file.kind === 'learned') checkContents(file, place);
  return file;
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  return parsePolicyFile(await readJson(path, z.unknown()), path);
}
