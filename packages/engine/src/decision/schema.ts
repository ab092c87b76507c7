import { Validator } from '@cfworker/json-schema';
import type { Answer, JsonSchema, ModelRequest, ToolCall } from '@daa/spec';

/** The validator compares every pair of items that must be unique. */
const MAX_UNIQUE_ITEMS = 2000;

const checkers = new WeakMap<JsonSchema, { validator: Validator; wantsUniqueItems: boolean }>();

/** Says how a value breaks a JSON Schema, or returns undefined. It throws on a schema that cannot be used. */
export function schemaViolation(schema: JsonSchema, value: unknown): string | undefined {
  let checker = checkers.get(schema);
  if (!checker) {
    // A copy, since the validator writes into it. Its pattern for `url` takes exponential time, unlike that for `uri`.
    const text = JSON.stringify(schema).replaceAll('"format":"url"', '"format":"uri"');
    const validator = new Validator(JSON.parse(text) as JsonSchema, '2020-12');
    checkers.set(schema, (checker = { validator, wantsUniqueItems: text.includes('"uniqueItems":true') }));
  }
  if (checker.wantsUniqueItems && hasLongList(value))
    return `a list of more than ${MAX_UNIQUE_ITEMS} items cannot be checked for repeats`;
  const cause = checker.validator.validate(value).errors.at(-1);
  return cause && `${cause.instanceLocation}: ${cause.error}`;
}

function hasLongList(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (Array.isArray(value) && value.length > MAX_UNIQUE_ITEMS) || Object.values(value).some(hasLongList);
}

export function jsonViolation(schema: JsonSchema | undefined, text: string): string | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return 'the reply is not valid JSON';
  }
  return schema && schemaViolation(schema, value);
}

/** Whether an answer keeps to the request's tools, tool choice and response format. */
export function fitsRequest({ text, toolCalls }: Answer, request: ModelRequest): boolean {
  const { toolChoice, responseFormat } = request;
  try {
    if (toolCalls.length > 0) {
      if (toolChoice === 'none' || (request.parallelToolCalls === false && toolCalls.length > 1)) return false;
      return toolCalls.every((call) => fitsTool(call, request));
    }
    if (toolChoice === 'required' || typeof toolChoice === 'object') return false;
    return !responseFormat || jsonViolation(responseFormat.schema, text) === undefined;
  } catch {
    // What cannot be checked is not trusted.
    return false;
  }
}

function fitsTool({ name, arguments: input }: ToolCall, { tools, toolChoice }: ModelRequest): boolean {
  if (typeof toolChoice === 'object' && toolChoice.name !== name) return false;
  const tool = tools?.find((tool) => tool.function.name === name)?.function;
  if (!tool || typeof input !== 'object' || input === null || Array.isArray(input)) return false;
  return !tool.parameters || schemaViolation(tool.parameters, input) === undefined;
}
