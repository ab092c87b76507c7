// Tracers and frameworks have message shapes of their own. Each is rewritten here as Chat Completions messages.
import { InputError } from '@daa/spec';
import { asText, Fields, isObject, listOf, type Json } from '../../rows/fields.ts';

const ROLES: Record<string, string> = {
  human: 'user',
  ai: 'assistant',
  gpt: 'assistant',
  model: 'assistant',
  function: 'tool',
  system: 'system',
  developer: 'developer',
  user: 'user',
  assistant: 'assistant',
  tool: 'tool',
};
const MAX_NAME_LENGTH = 60;

/** LangChain keeps a message's fields under `kwargs` or `data`, and its kind beside them. */
export function messageFields(value: unknown): { role: string | undefined; fields: Fields } {
  const outer = new Fields(value);
  const inner = outer.get('kwargs', 'data');
  const fields = isObject(inner) ? new Fields(inner) : outer;
  const className = outer.has('lc') ? asText(outer.list('id').at(-1)) : undefined;
  const name = fields.text('role', 'from') ?? className ?? outer.text('type') ?? '';
  const key = name.toLowerCase().replace(/message(chunk)?$/, '');
  return { role: Object.hasOwn(ROLES, key) ? ROLES[key] : undefined, fields };
}

export function isMessage(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { role, fields } = messageFields(value);
  return role !== undefined && fields.has('content', 'parts', 'value', 'tool_calls', 'function_call');
}

export function chatMessagesOf(list: readonly unknown[]): Json[] {
  const messages: Json[] = [];
  let open: string[] = [];
  for (const [index, value] of list.entries()) {
    const { role: known, fields } = messageFields(value);
    // Langfuse's LangChain handler puts a tool's name in place of the role.
    const role = known ?? (open.length > 0 && fields.has('content') ? 'tool' : undefined);
    if (!role) throw new InputError(`a message has no known role`);
    const { content, calls, results } = contentOf(fields, role);
    if (role === 'tool' && results.length === 0) results.push({ id: fields.text('tool_call_id', 'id'), content });
    // Older APIs give calls no ids, so a result answers the first call that is still open.
    for (const result of results) {
      const id = fields.text('tool_call_id') ?? (open.includes(result.id!) ? result.id : (open[0] ?? result.id));
      open = open.filter((other) => other !== id);
      messages.push({ role: 'tool', tool_call_id: id ?? '', content: result.content ?? '' });
    }
    if (role === 'assistant') {
      const named = calls.map((call, place) => ({ ...call, id: call.id ?? `call_${index}_${place}` }));
      open = named.map(({ id }) => id);
      messages.push({ role, content, tool_calls: named, refusal: fields.text('refusal') });
    } else if (role !== 'tool' && (results.length === 0 || content !== null)) {
      messages.push({ role, content: content ?? '', ...(role === 'user' && { name: fields.text('name') }) });
    }
  }
  return messages;
}

interface Content {
  content: string | Json[] | null;
  calls: { id: string | undefined; type: 'function'; function: { name: string | undefined; arguments: string } }[];
  results: { id: string | undefined; content: unknown }[];
}

function contentOf(message: Fields, role: string): Content {
  const written = message.source.content ?? message.get('content', 'parts', 'value');
  // Some tracers log a turn's calls as JSON text in its content.
  const inner = role === 'assistant' && typeof written === 'string' ? listOf(written) : [];
  const given =
    inner.length > 0 && inner.every((call) => isObject(call) && call.type === 'function' && call.id) ? inner : written;
  const found: Content = { content: null, calls: [], results: [] };
  const isData = role === 'tool' && !(Array.isArray(given) && given.every((part) => kindOf(new Fields(part))));
  if (Array.isArray(given) && !isData) {
    const parts = given.map((part) => partOf(part, found)).filter((part) => part !== undefined);
    const [first] = parts;
    found.content = !first ? null : parts.length === 1 && first.type === 'text' ? asText(first.text) : parts;
  } else if (given != null) found.content = asText(given);

  // A message that lists its calls may repeat them among its parts.
  for (const holder of [message, message.object('additional_kwargs')]) {
    const listed = [...holder.list('tool_calls'), ...[holder.get('function_call') ?? []].flat()];
    if (listed.length > 0) return { ...found, calls: listed.map((call) => callOf(new Fields(call))) };
  }
  return found;
}

export function kindOf(part: Fields): 'text' | 'image' | 'call' | 'result' | 'thought' | undefined {
  const type = part.text('type') ?? '';
  if (/reasoning|thinking/i.test(type) || part.flag('thought')) return 'thought';
  if (/^tool.(result|call.response)$/.test(type) || part.has('functionResponse')) return 'result';
  if (/^(tool.(call|use)|function(_call)?)$/.test(type) || part.has('functionCall', 'toolName')) return 'call';
  if (/^(image(_url)?|input_image|uri|blob)$/.test(type) || part.has('inlineData')) return 'image';
  return /^((in|out)put_)?text$/.test(type) || (type === '' && Object.keys(part.source).length <= 2 && part.has('text'))
    ? 'text'
    : undefined;
}

function partOf(value: unknown, { calls, results }: Content): Json | undefined {
  if (typeof value === 'string') return { type: 'text', text: value };
  const part = new Fields(value);
  const unreadable = (): never => {
    const name = part.text('type') ?? Object.keys(part.source)[0] ?? '';
    throw new InputError(`holds a part that not every model can read (${name.slice(0, MAX_NAME_LENGTH)})`);
  };
  switch (kindOf(part)) {
    case 'text':
      return { type: 'text', text: asText(part.get('text', 'content')), cache_control: part.source.cache_control };
    case 'image':
      return { type: 'image_url', image_url: imageOf(part) ?? unreadable() };
    case 'call':
      calls.push(callOf(part.has('functionCall') ? part.object('functionCall') : part));
      return undefined;
    case 'result': {
      const result = part.has('functionResponse') ? part.object('functionResponse') : part;
      const output = result.get('response', 'result', 'output', 'content');
      // The AI SDK wraps a tool's output as `{ type, value }`.
      const content = asText(result.has('toolCallId') && isObject(output) ? (output.value ?? output) : output);
      results.push({ id: result.text('toolCallId', 'tool_use_id', 'id'), content });
      return undefined;
    }
    case 'thought':
      return undefined;
    default:
      return unreadable();
  }
}

function imageOf(part: Fields): Json | undefined {
  const given = part.get('image_url');
  if (isObject(given)) return given;
  const image = part.has('inlineData', 'source') ? part.object('inlineData', 'source') : part;
  const mediaType = image.text('mime_type', 'media_type');
  if (!(image.text('modality') ?? mediaType ?? 'image').startsWith('image')) return undefined;
  const url = image.text('image_url', 'uri', 'url', 'image');
  const data = image.text('data', 'content', 'base64');
  return url ? { url } : data && mediaType ? { url: `data:${mediaType};base64,${data}` } : undefined;
}

function callOf(call: Fields): Content['calls'][number] {
  const target = call.has('function') ? call.object('function') : call;
  const input = asText(target.get('arguments', 'args', 'input') ?? {});
  const id = call.text('toolCallId', 'call_id', 'id');
  return { id, type: 'function', function: { name: target.text('name', 'toolName'), arguments: input } };
}

/** Function tools in Chat Completions' shape, from that shape or a flat one. */
export function chatToolsOf(value: unknown): Json[] {
  return listOf(value).flatMap((given): Json[] => {
    const outer = new Fields(given);
    if (outer.has('functionDeclarations')) return chatToolsOf(outer.get('functionDeclarations'));
    const tool = outer.has('function') ? outer.object('function') : outer;
    const [name, type = 'function'] = [tool.text('name'), outer.text('type')];
    if (!name || !/^(function|custom)$/.test(type))
      throw new InputError(`offers a tool that only its vendor can run (${type.slice(0, MAX_NAME_LENGTH)})`);
    const schema = tool.get('parameters', 'input_schema', 'parametersJsonSchema');
    const parameters = schema === undefined ? undefined : new Fields(schema).source;
    return [
      {
        type: 'function',
        function: { name, description: tool.get('description'), parameters, strict: tool.get('strict') },
      },
    ];
  });
}
