import type { JsonSchema } from '@daa/spec';
import { isRecord, type Json } from '../core/json.ts';

/** Google's APIs take each field's name in snake case too. */
export function camelCased(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [camel(name), field]));
}

/** Gemini's older schemas are OpenAPI's, with types in capitals and counts as strings. */
export function jsonSchemaOf(openApi: unknown): JsonSchema {
  if (!isRecord(openApi)) return {};
  const { type, nullable, properties, items, anyOf, propertyOrdering, example, ...rest } = camelCased(openApi) as Json;
  const schema: JsonSchema = rest;
  for (const name in rest) if (/^(min|max)(Items|Length|Properties)$/.test(name)) schema[name] = Number(rest[name]);
  if (typeof type === 'string' && type !== 'TYPE_UNSPECIFIED')
    schema.type = nullable ? [type.toLowerCase(), 'null'] : type.toLowerCase();
  if (isRecord(properties))
    schema.properties = Object.fromEntries(
      Object.entries(properties).map(([name, inner]) => [name, jsonSchemaOf(inner)]),
    );
  if (items) schema.items = jsonSchemaOf(items);
  if (Array.isArray(anyOf)) schema.anyOf = anyOf.map(jsonSchemaOf);
  return schema;
}
