import { parseArguments, textOf, type Message, type ModelRequest, type Tool } from '@daa/spec';
import { isObject } from '../rows/fields.ts';
import type { LoggedAnswer } from './log-format.ts';

interface Step {
  request: ModelRequest;
  logged: readonly LoggedAnswer[];
}

/**
 * Some logs hold calls of tools but not their definitions, without which no other model could call them. Each agent,
 * known by its system message, is given all the tools that it is seen to call anywhere. Returns the steps it changed.
 */
export function inferTools(steps: readonly Step[]): number {
  const bare = steps.filter(({ request }) => !request.tools);
  const agents = Map.groupBy(bare, ({ request: { messages } }) =>
    messages[0]?.role === 'system' ? textOf(messages[0]) : '',
  );
  let changed = 0;
  for (const own of agents.values()) {
    const turns = new Set<Message>();
    for (const { request } of own) for (const message of request.messages) turns.add(message);
    const earlier = [...turns].flatMap((turn) => (turn.role === 'assistant' ? (turn.tool_calls ?? []) : []));
    const calls = [
      ...earlier.map(({ function: call }) => ({ name: call.name, arguments: parseArguments(call.arguments) })),
      ...own.flatMap(({ logged }) => logged.flatMap((answer) => answer.toolCalls)),
    ];
    if (calls.length === 0) continue;
    const tools = [...Map.groupBy(calls, (call) => call.name)]
      .sort(([first], [second]) => (first < second ? -1 : 1))
      .map(([name, seen]): Tool => ({
        type: 'function',
        function: {
          name,
          parameters: objectSchemaOf(
            seen.map((call) => call.arguments),
            0,
          ),
        },
      }));
    for (const step of own) step.request = { ...step.request, tools };
    changed += own.length;
  }
  return changed;
}

const MAX_DEPTH = 4;

function objectSchemaOf(values: readonly unknown[], depth: number): Record<string, unknown> {
  const objects = values.filter(isObject);
  const fields = [
    ...Map.groupBy(
      objects.flatMap((object) => Object.entries(object)),
      ([name]) => name,
    ),
  ];
  return {
    type: 'object',
    properties: Object.fromEntries(
      fields.map(([name, seen]) => [
        name,
        schemaOf(
          seen.map(([, value]) => value),
          depth + 1,
        ),
      ]),
    ),
    required: fields.filter(([, seen]) => seen.length === objects.length).map(([name]) => name),
  };
}

function schemaOf(values: readonly unknown[], depth: number): Record<string, unknown> {
  const [type, other] = new Set(
    values.map((value) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value)),
  );
  // A long integer is held as an object of raw JSON.
  if (!type || other || depth > MAX_DEPTH || values.some((value) => isObject(value) && 'rawJSON' in value)) return {};
  if (type === 'array') return { type, items: schemaOf(values.flat(), depth + 1) };
  return type === 'object' ? objectSchemaOf(values, depth) : { type };
}
