import type { CacheControl, Tool } from '@daa/spec';
import { z } from 'zod';
import { isRecord, type Json } from '../core/json.ts';

/** An annotation of an earlier reply that a client hands back with it, or a field that the gateway itself answers. */
export const ignored = z.unknown().optional();
export const jsonObject = z.record(z.string(), z.unknown());
export const flag = z.boolean().nullish();
export const optionalText = z.string().nullish();
export const tokenLimit = z.int().positive();
/** Its range is the vendor's to judge. */
export const sampling = z.number().nullish();
export const cacheControl = z
  .custom<CacheControl>((value) => isRecord(value) && typeof value.type === 'string', 'expected an object with a type')
  .nullish();
export const annotations = z.object({ readOnlyHint: flag }).nullish();

// What Chat Completions and Responses have in common.
export const functionFields = {
  name: z.string().min(1),
  description: optionalText,
  parameters: jsonObject.nullish(),
  strict: flag,
  annotations,
};
export const jsonSchemaFields = {
  name: optionalText,
  description: optionalText,
  schema: jsonObject.nullish(),
  strict: flag,
};
export const toolMode = z.enum(['auto', 'none', 'required']);
export const imageDetail = z.custom<'auto' | 'low' | 'high'>((value) => typeof value === 'string').nullish();

type Kinds = readonly [z.ZodObject, ...z.ZodObject[]];
type Other<Key extends string> = Record<Key, 'other'> & { kind: string; block: Json };

/**
 * Objects that `key` tells apart. One of another kind is not refused, but wrapped as `other`, as is one of a known
 * kind that `isOther` picks out.
 */
export function kinds<const Key extends string, const Known extends Kinds>(
  key: Key,
  known: Known,
  isOther?: (value: Json) => unknown,
): z.ZodType<z.output<Known[number]> | Other<Key>> {
  const names = z.discriminatedUnion(key, known)._zod.propValues[key]!;
  const other = z.object({ [key]: z.literal('other'), kind: z.string(), block: z.custom<Json>() });
  const wrap = (value: unknown): unknown => {
    const kind = isRecord(value) ? value[key] : undefined;
    const isKnown = typeof kind !== 'string' || (names.has(kind) && !isOther?.(value as Json));
    return isKnown ? value : { [key]: 'other', kind, block: value };
  };
  return z.preprocess(wrap, z.discriminatedUnion(key, [...known, other]));
}

export function textOr<Item extends z.ZodType>(item: Item): z.ZodUnion<readonly [z.ZodString, z.ZodArray<Item>]> {
  return z.union([z.string(), z.array(item)]);
}

type Present<Fields> = { [Key in keyof Fields]: Exclude<Fields[Key], null> };

/** Leaves out the fields that are null or undefined. Clients write null for a field that they leave unset. */
export function present<const Fields extends object>(
  source: Fields,
): { -readonly [Key in keyof Fields]: Present<Fields>[Key] } {
  const kept: Json = {};
  for (const key in source) if (source[key] != null) kept[key] = source[key];
  return kept as Present<Fields>;
}

export function unlessEmpty<Item>(items: Item[] | null | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}

export function annotationsOf(given: z.output<typeof annotations>): Tool['annotations'] {
  return given?.readOnlyHint == null ? undefined : { readOnlyHint: given.readOnlyHint };
}
