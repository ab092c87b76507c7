// Simpler schemas for servers that refuse a tool's own. The arbitrator still checks each call against the original.
import type { JsonSchema } from '@daa/spec';
import { isRecord, type Json } from './json.ts';

const PLAIN_KEYWORDS = ['type', 'description', 'properties', 'required', 'items', 'enum', 'anyOf'];
/** Keywords that say nothing of a value which the model needs to know. */
const SILENT_KEYWORDS = /^(\$.*|definitions|title|additionalProperties)$/;
/** A reference is followed this deep, so that a recursive schema ends. */
const DEEPEST_REFERENCE = 4;

function listOf(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function resolved(schema: Json, root: Json): Json {
  const { $ref: reference, ...rest } = schema;
  if (typeof reference !== 'string' || !reference.startsWith('#')) return schema;
  const steps = reference.split('/').slice(1);
  const target = steps.reduce<unknown>((value, step) => (isRecord(value) ? value[step] : undefined), root);
  return isRecord(target) ? { ...target, ...rest } : rest;
}

function described(schema: Json, moved: Json): Json {
  if (Object.keys(moved).length === 0) return schema;
  const before = typeof schema.description === 'string' ? `${schema.description}\n` : '';
  return { ...schema, description: `${before}It must also meet this JSON Schema: ${JSON.stringify(moved)}` };
}

/** One object with the properties of every branch. The choice between the branches is told in words. */
export function withoutRootUnion(given: JsonSchema): JsonSchema {
  const { anyOf, oneOf, allOf, not, enum: values, ...schema } = resolved(given, given);
  if (!(anyOf ?? oneOf ?? allOf ?? not ?? values ?? given.$ref)) return given;
  const branchesOf = (union: unknown): Json[] => listOf(union).map((branch) => resolved(branch, given));
  const [always, choices] = [[schema, ...branchesOf(allOf)], branchesOf(anyOf ?? oneOf)];
  const forms = new Map<string, Map<string, unknown>>();
  for (const { properties } of [...always, ...choices]) {
    for (const [name, form] of Object.entries(isRecord(properties) ? properties : {}))
      forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
  }
  const requiredBy = ({ required }: Json): unknown[] => (Array.isArray(required) ? required : []);
  const shared = requiredBy(choices[0] ?? {}).filter((name) =>
    choices.every((choice) => requiredBy(choice).includes(name)),
  );
  const properties = [...forms].map(([name, all]) => [
    name,
    all.size > 1 ? { anyOf: [...all.values()] } : [...all.values()][0],
  ]);
  const required = [...new Set([...always.flatMap(requiredBy), ...shared])];
  const merged = { ...schema, type: 'object', properties: Object.fromEntries(properties) as Json, required };
  return described(merged, JSON.parse(JSON.stringify({ anyOf, oneOf, not, enum: values })) as Json);
}

/** A schema in the few keywords that every server reads. The others are told in words. */
export function plainSchema(given: unknown, root = given as Json, depth = 0): JsonSchema {
  if (!isRecord(given) || (given.$ref && depth >= DEEPEST_REFERENCE)) return {};
  const schema = resolved(given, root);
  const inner = (value: unknown): JsonSchema => plainSchema(value, root, depth + (given.$ref ? 1 : 0));
  const [plain, moved]: [Json, Json] = [{}, {}];
  for (const [keyword, value] of Object.entries(schema)) {
    if (value == null) continue;
    if (PLAIN_KEYWORDS.includes(keyword)) plain[keyword] = value;
    else if (!SILENT_KEYWORDS.test(keyword) && keyword !== 'oneOf') moved[keyword] = value;
  }
  if (Array.isArray(plain.type)) plain.type = plain.type.find((type) => type !== 'null');
  if (Array.isArray(plain.enum) && !plain.enum.every((value) => typeof value === 'string' && value !== ''))
    [moved.enum, plain.enum] = [plain.enum, undefined];
  if (plain.type === 'array') plain.items = inner(plain.items);
  if (plain.type === 'object' || plain.properties) {
    const properties = Object.entries(isRecord(plain.properties) ? plain.properties : {});
    plain.properties = Object.fromEntries(properties.map(([name, value]) => [name, inner(value)]));
  }
  const union = schema.anyOf ?? schema.oneOf;
  if (union) plain.anyOf = listOf(union).map(inner);
  return described(plain, moved);
}
