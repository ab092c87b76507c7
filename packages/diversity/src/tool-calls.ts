import {
  argumentsText,
  parseArguments,
  type Reading,
  type Reply,
  type Tool,
  type toolSettingsResolver,
} from '@daa/spec';
import { canonicalJson, isObject } from './json.ts';
import { decimalOf } from './numbers.ts';

const PREFIX = 'calls:';
const MAX_SCHEMA_DEPTH = 32;
// Tools made from doc comments state their defaults in words. Only a whole, unconditional statement counts.
const STATED_DEFAULT =
  /(?:^|[.,;(] ?)(?:the )?defaults?(?: value)?(?: is| to|:| =) (?:'([^']{0,80})'|"([^"]{0,80})"|([\w-]{1,40}(?:\.\d{1,20})?))(?=\)?\.?$|\)?\. )/i;

export type SettingsOf = ReturnType<typeof toolSettingsResolver>;

/** Calls keep their order unless all only read. An argument that repeats its default says nothing. */
export function readToolCalls(calls: Reply['toolCalls'], tools: readonly Tool[] = [], settingsOf: SettingsOf): Reading {
  const settings = calls.map(({ name }) => settingsOf(name, tools));
  const keys = calls.map(({ name, arguments: input }, index) => {
    const parsed = typeof input === 'string' ? parseArguments(input) : (input ?? {});
    const compared = settings[index]!.ignore.reduce((value, path) => without(value, path.split('.')), parsed);
    const schema = tools.find((tool) => tool.function.name === name)?.function.parameters;
    // Arguments too deep to compare get a key that no other call shares.
    return canonicalJson([name, withoutDefaults(compared, schema, 0)]) ?? `"${crypto.randomUUID()}"`;
  });
  const value = calls.map((call, index) =>
    keys[index]!.startsWith('[') ? `${call.name}(${argumentsText(call)})` : `${call.name}(...)`,
  );
  if (settings.every(({ readOnly }) => readOnly)) keys.sort();
  return { kind: 'tool-calls', value: value.join('\n'), key: `${PREFIX}[${keys.join(',')}]` };
}

/** The calls of a reading as they are compared, each a name and its arguments. */
export function comparedCalls({ key }: Reading): unknown[] | undefined {
  return key.startsWith(PREFIX) ? (JSON.parse(key.slice(PREFIX.length)) as unknown[]) : undefined;
}

function without(value: unknown, [name, ...deeper]: string[]): unknown {
  if (Array.isArray(value))
    return value.map((item: unknown) => (isObject(item) ? without(item, [name!, ...deeper]) : item));
  if (!isObject(value) || !Object.hasOwn(value, name!)) return value;
  const { [name!]: member, ...others } = value;
  return deeper.length === 0 ? others : { ...others, [name!]: without(member, deeper) };
}

function withoutDefaults(value: unknown, schema: unknown, depth: number): unknown {
  if (!isObject(schema) || depth > MAX_SCHEMA_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withoutDefaults(item, schema.items, depth + 1));
  const { properties, required } = schema;
  if (!isObject(value) || !isObject(properties)) return typed(value, schema);
  const members = Object.entries(value).flatMap(([name, member]): [string, unknown][] => {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    const plain = withoutDefaults(member, property, depth + 1);
    const isOptional = !(Array.isArray(required) && required.includes(name));
    const fallback = isOptional && isObject(property) ? defaultOf(property) : undefined;
    return fallback !== undefined && canonicalJson(fallback) === canonicalJson(plain) ? [] : [[name, plain]];
  });
  return Object.fromEntries(members);
}

function defaultOf(schema: Record<string, unknown>): unknown {
  if ('default' in schema) return typed(schema.default, schema);
  const stated = typeof schema.description === 'string' ? STATED_DEFAULT.exec(schema.description) : null;
  return stated ? typed(stated.slice(1).join(''), schema) : undefined;
}

/** Reads "5" as 5 and "true" as true, but only where the schema asks for a number or a boolean. */
function typed(value: unknown, { type }: Record<string, unknown>): unknown {
  if (typeof value !== 'string') return value;
  if (type === 'boolean' && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  const isNumeric = (type === 'number' || type === 'integer') && decimalOf(value) === String(Number(value));
  return isNumeric ? Number(value) : value;
}
