// The parts of a call that a model may refuse, and the request without each. See refusals.ts for how they are named.
import {
  isSystem,
  type Api,
  type Message,
  type ModelRequest,
  type TextPart,
  type Tool,
  type VendorFields,
} from '@daa/spec';
import { partsOf } from './history.ts';
import { isRecord, type Json } from './json.ts';
import { reorder, type OrderFeature } from './order.ts';
import { plainSchema, withoutRootUnion } from './schemas.ts';

const PLAIN_FIELDS = ['temperature', 'topP', 'parallelToolCalls', 'stop', 'responseFormat'] as const;

export type Feature =
  | (typeof PLAIN_FIELDS)[number]
  | OrderFeature
  | 'reasoningEffort'
  | 'forcedTool'
  | 'strictTools'
  | 'rootUnions'
  | 'richSchemas'
  | 'logprobs'
  | 'stream'
  | 'streamUsage'
  | 'legacyMaxTokens'
  | 'modernMaxTokens'
  | 'chatApi'
  | 'cacheMarks'
  | 'markOptions'
  | 'addedMarks'
  | 'theseMarks'
  | 'optionalBlocks'
  | 'brokenArguments'
  | 'longCallIds'
  | 'names'
  | 'textParts'
  | 'nullContent'
  | 'nativeTurns'
  | 'reasoningFields'
  | 'encryptedReasoning'
  | 'turnsWithoutReasoning'
  | 'unsignedCalls'
  | 'unsignedDetails'
  | 'thinkingBudget'
  | 'thinking'
  // One of the client's own fields or beta flags, by its name.
  | `field:${string}`
  | `beta:${string}`
  // The effort to ask for instead, the model's own limit on output, and what this prompt leaves of its window.
  | `effort:${string}`
  | `limit:${number}`
  | `room:${number}`;

/** The values of the features of one kind, in the order learned. */
export function valuesOf(
  without: ReadonlySet<Feature>,
  kind: 'field' | 'beta' | 'effort' | 'limit' | 'room',
): string[] {
  const values: string[] = [];
  for (const feature of without) if (feature.startsWith(`${kind}:`)) values.push(feature.slice(kind.length + 1));
  return values;
}

export function effortOf({ reasoningEffort }: ModelRequest, without: ReadonlySet<Feature>): string | undefined {
  if (!reasoningEffort || without.has('reasoningEffort')) return undefined;
  return valuesOf(without, 'effort').at(-1) ?? reasoningEffort;
}

export function withinLimits(tokens: number, without: ReadonlySet<Feature>): number {
  return Math.min(tokens, ...[...valuesOf(without, 'limit'), ...valuesOf(without, 'room')].map(Number));
}

/** Takes the features out of a request. A format, or a forced tool call, is then asked for in words. */
export function leaveOut(request: ModelRequest, without: ReadonlySet<Feature>, api: Api): ModelRequest {
  if (without.size === 0) return request;
  let reduced = { ...request };
  reduced.maxOutputTokens &&= withinLimits(reduced.maxOutputTokens, without);
  reduced.reasoningEffort = effortOf(request, without);
  for (const field of PLAIN_FIELDS) if (without.has(field)) reduced[field] = undefined;
  reduced.tools &&= reduced.tools.map((tool) => simplerTool(tool, without));
  if (request.responseFormat && without.has('responseFormat')) {
    const { schema } = request.responseFormat;
    const shape = schema ? `JSON that follows this schema: ${JSON.stringify(schema)}` : 'a JSON object';
    reduced.messages = withSystemText(reduced.messages, `Answer with no code fence and nothing else but ${shape}`);
  }
  const instruction = without.has('forcedTool') && forcedToolInstruction(request);
  if (instruction)
    reduced = {
      ...reduced,
      toolChoice: 'auto',
      messages: [...reduced.messages, { role: 'user', content: instruction }],
    };
  const names = [...valuesOf(without, 'field'), ...(without.has('thinking') ? ['thinking'] : [])];
  const lacksMarks = without.has('cacheMarks') || without.has('theseMarks');
  if (names.length > 0 || lacksMarks) reduced = withoutFields(reduced, api, names, lacksMarks);
  if (without.has('markOptions'))
    reduced = mapExtended(reduced, (thing) =>
      thing.cache_control ? { ...thing, cache_control: { type: 'ephemeral' } } : thing,
    );
  return { ...reduced, messages: reorder(reduced.messages, without) };
}

function simplerTool(tool: Tool, without: ReadonlySet<Feature>): Tool {
  let { parameters } = tool.function;
  if (without.has('rootUnions')) parameters &&= withoutRootUnion(parameters);
  if (without.has('richSchemas')) parameters = { type: 'object', properties: {}, ...plainSchema(parameters) };
  const strict = without.has('strictTools') ? undefined : tool.function.strict;
  if (parameters === tool.function.parameters && strict === tool.function.strict) return tool;
  return { ...tool, function: { ...tool.function, parameters, strict } };
}

/** Adds to the first system message, since some chat templates allow only one. */
function withSystemText(messages: readonly Message[], text: string): Message[] {
  const [first, ...rest] = messages;
  if (!first || !isSystem(first)) return [{ role: 'system', content: text }, ...messages];
  return [{ ...first, content: [...(partsOf(first) as TextPart[]), { type: 'text', text }] }, ...rest];
}

function forcedToolInstruction({ toolChoice }: ModelRequest): string | undefined {
  if (toolChoice === 'required') return 'Reply by calling one of the tools.';
  return typeof toolChoice === 'object' ? `Reply by calling the tool ${toolChoice.name}.` : undefined;
}

interface Extended {
  vendorFields?: VendorFields;
  cache_control?: unknown;
}

/** Rebuilds each thing in a request that can hold a vendor's fields. */
export function mapExtended(
  request: ModelRequest,
  change: <Thing extends Extended>(thing: Thing) => Thing,
): ModelRequest {
  const messages = request.messages.map((message) => {
    const changed = { ...change(message) };
    if (Array.isArray(changed.content)) changed.content = changed.content.map(change) as TextPart[];
    if (changed.role === 'assistant') changed.tool_calls &&= changed.tool_calls.map(change);
    return changed;
  });
  return { ...change(request), messages, tools: request.tools?.map(change) };
}

function withoutFields(request: ModelRequest, api: Api, names: string[], withoutMarks: boolean): ModelRequest {
  const dropped = withoutMarks ? [...names, 'cache_control'] : names;
  const omit = (fields: Json, isNested = false): Json =>
    Object.fromEntries(
      Object.entries(fields)
        .filter(([name]) => !dropped.includes(name))
        .map(([name, value]) => [name, isRecord(value) && !isNested ? omit(value, true) : value]),
    );
  return mapExtended(request, (thing) => {
    const fields = thing.vendorFields?.[api];
    return {
      ...thing,
      ...(withoutMarks && { cache_control: undefined }),
      vendorFields: fields && { [api]: omit(fields) },
    };
  });
}
