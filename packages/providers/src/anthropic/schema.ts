import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import type { JsonSchema } from '@daa/spec';
import { isRecord } from '../core/json.ts';

/** A schema in the subset that Claude enforces, or undefined where that subset would change what it means. */
export function strictSchema(schema: JsonSchema | undefined): JsonSchema | undefined {
  if (!schema || schema.definitions || hasOpenObject(schema)) return undefined;
  try {
    return transformJSONSchema(schema);
  } catch {
    // The SDK throws for a value of any type.
    return undefined;
  }
}

/** The subset closes every object, which would leave a map with no keys at all. */
function hasOpenObject(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasOpenObject);
  if (!isRecord(value)) return false;
  const isObject = [value.type].flat().includes('object');
  return (
    (isObject && Boolean(value.additionalProperties ?? !value.properties)) || Object.values(value).some(hasOpenObject)
  );
}
