import { InputError, type ModelRequest } from '@daa/spec';
import { asText, Fields, isObject, unpacked } from '../../rows/fields.ts';
import { readBody } from './bodies.ts';
import { chatToolsOf } from './dialects.ts';

/** Chat Completions' name for each setting, and the other names that it goes by. */
export const SETTING_NAMES = {
  tools: ['functions'],
  tool_choice: ['function_call'],
  response_format: ['output_format'],
  parallel_tool_calls: [],
  max_tokens: ['max_completion_tokens', 'max_output_tokens', 'max_new_tokens'],
  temperature: [],
  top_p: [],
  stop: ['stop_sequences'],
  reasoning_effort: [],
  seed: [],
  frequency_penalty: [],
  presence_penalty: [],
} satisfies Record<string, string[]>;

/** Tracers write an unset value in several ways. */
function isSet(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value !== undefined && !(typeof value === 'string' && /^(null|None|NOT_GIVEN|\[\])$/.test(value));
}

export function firstOf(sources: readonly Fields[], names: readonly string[]): unknown {
  return sources.map((source) => source.get(...names)).find(isSet);
}

/** A request's tools and settings, under any vendor's names, from the first source that has each. */
export function settingsFrom(sources: readonly Fields[]): Omit<ModelRequest, 'messages'> {
  const setting = (name: keyof typeof SETTING_NAMES): unknown => firstOf(sources, [name, ...SETTING_NAMES[name]]);
  const nested = (holder: string, name: string): unknown =>
    firstOf(
      sources.map((source) => source.object(holder)),
      [name],
    );
  const limit = numberOf(setting('max_tokens'));
  const [stop, parallel, tools] = [setting('stop'), setting('parallel_tool_calls'), setting('tools')];
  if (tools !== undefined && !Array.isArray(unpacked(tools))) throw new InputError('tools: expected a list');
  const stops = unpacked(stop);
  const { messages, ...settings } = readBody('chat', {
    messages: [{ role: 'user', content: '' }],
    tools: chatToolsOf(tools),
    tool_choice: toolChoiceOf(setting('tool_choice')),
    response_format: responseFormatOf(
      setting('response_format') ?? nested('text', 'format') ?? nested('output_config', 'format'),
    ),
    parallel_tool_calls: typeof parallel === 'string' ? /^true$/i.test(parallel) : parallel,
    // Some frameworks log -1 for no limit.
    max_tokens: typeof limit === 'number' && limit <= 0 ? undefined : limit,
    temperature: numberOf(setting('temperature')),
    top_p: numberOf(setting('top_p')),
    stop: isObject(stops) ? undefined : stops,
    reasoning_effort: setting('reasoning_effort') ?? nested('reasoning', 'effort') ?? nested('output_config', 'effort'),
    seed: numberOf(setting('seed')),
    frequency_penalty: numberOf(setting('frequency_penalty')) || undefined,
    presence_penalty: numberOf(setting('presence_penalty')) || undefined,
  });
  const thinking = unpacked(firstOf(sources, ['thinking']));
  return isObject(thinking)
    ? { ...settings, vendorFields: { ...settings.vendorFields, anthropic: { thinking } } }
    : settings;
}

/** Text that is no plain number is left for the request's schema to refuse by name. `1,000` could be either number. */
function numberOf(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const number = Number(value.replace(/^(\d),(\d\d?)$/, '$1.$2'));
  return Number.isNaN(number) ? value : number;
}

function toolChoiceOf(value: unknown): unknown {
  if (value === undefined) return undefined;
  const choice = new Fields(value);
  const name = choice.object('function').text('name') ?? choice.text('name', 'toolName');
  const mode = (choice.text('type') ?? asText(value)).trim().toLowerCase().replace(/^any$/, 'required');
  if (name === undefined && /^(auto|none|required)$/.test(mode)) return mode;
  return { type: 'function', function: { name: name ?? (typeof unpacked(value) === 'string' ? value : undefined) } };
}

function responseFormatOf(value: unknown): unknown {
  if (value === undefined) return undefined;
  const given = unpacked(value);
  if (!isObject(given))
    return {
      type: asText(given)
        .toLowerCase()
        .replace(/^json$/, 'json_object'),
    };
  const format = new Fields(given);
  const { type, ...spec } = (format.has('json_schema') ? format.object('json_schema') : format).source;
  if (spec.schema) return { type: 'json_schema', json_schema: spec };
  // A bare JSON Schema.
  if (type === 'object' || type === 'array') return { type: 'json_schema', json_schema: { schema: { type, ...spec } } };
  if (given.type === 'json_schema') throw new InputError('response_format: has no schema');
  return { type: type === undefined || type === 'json' ? 'json_object' : type };
}
