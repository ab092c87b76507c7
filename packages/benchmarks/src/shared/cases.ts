import { validate } from '@daa/io';
import { InputError, type TaskSource } from '@daa/spec';
import { z } from 'zod';

export const countOption = z.coerce.number().int().positive();

/** Checks a benchmark's options, and refuses any that it does not have. */
export function readOptions<Shape extends z.ZodRawShape>(
  benchmark: string,
  shape: Shape,
  { options = {} }: TaskSource,
): z.output<z.ZodObject<Shape>> {
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(shape, name));
  if (unknown !== undefined)
    throw new InputError(`${benchmark} has no option "${unknown}"; it has ${Object.keys(shape).join(', ')}`);
  return validate(z.object(shape), options, `${benchmark} options`);
}

export interface Cases<Case> {
  ids: string[];
  get(id: string): Case;
}

export function indexCases<Case extends { id: string }>(place: string, cases: readonly Case[]): Cases<Case> {
  const byId = new Map<string, Case>();
  for (const item of cases) {
    if (byId.has(item.id)) throw new InputError(`${place}: the id ${JSON.stringify(item.id)} is used twice`);
    byId.set(item.id, item);
  }
  if (byId.size === 0) throw new InputError(`${place}: holds no tasks`);
  return {
    ids: [...byId.keys()],
    get(id) {
      const item = byId.get(id);
      if (!item) throw new InputError(`${place}: has no task ${JSON.stringify(id)}`);
      return item;
    },
  };
}
