import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { errorMessage, InputError } from './errors.ts';

/** The default export of a user's module. A module that fails to load is named in the error. */
export async function importDefault(path: string): Promise<unknown> {
  const module = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw new InputError(`${path}: ${errorMessage(cause)}`, { cause });
  })) as { default?: unknown };
  return module.default;
}

export function hasMethod(value: unknown, method: string): boolean {
  return typeof (value as Record<string, unknown> | null | undefined)?.[method] === 'function';
}

/** A schema for a user's own part, which is known by the method that its interface requires. */
export function partWith<Part>(method: string, description?: string): z.ZodType<Part> {
  const kind = description === undefined ? '' : `${description}, `;
  return z.custom<Part>((value) => hasMethod(value, method), `expected ${kind}an object with a ${method} method`);
}
