import type { AssistantMessage, ContentPart, Message, MessageToolCall, ModelRequest, TextPart, Tool } from '@daa/spec';
import { validate } from '@daa/io';
import { z } from 'zod';
import type { Json } from '../core/json.ts';
import { Carrier } from './carrier.ts';
import {
  annotations,
  annotationsOf,
  cacheControl,
  flag,
  functionFields,
  ignored,
  imageDetail,
  jsonObject,
  jsonSchemaFields,
  kinds,
  optionalText,
  present,
  sampling,
  textOr,
  tokenLimit,
  toolMode,
  unlessEmpty,
} from './fields.ts';

const marked = { cache_control: cacheControl };
const textPart = z.looseObject({ type: z.literal('text'), text: z.string(), ...marked });
const image = z.looseObject({ url: z.string(), detail: imageDetail });
const imagePart = z.looseObject({ type: z.literal('image_url'), image_url: image, ...marked });
const content = textOr(kinds('type', [textPart, imagePart]));

const functionCall = z.looseObject({
  id: z.string(),
  type: z.literal('function').nullish(),
  function: z.object({
    name: z.string(),
    arguments: z.union([z.string(), jsonObject.transform((input) => JSON.stringify(input))]).default('{}'),
  }),
  index: ignored,
  extra_content: ignored,
  ...marked,
});
const otherCall = z.looseObject({
  id: z.string(),
  type: z.string().refine((type) => type !== 'function', { abort: true }),
});

const system = z.looseObject({
  role: z.enum(['system', 'developer']),
  content: textOr(kinds('type', [textPart])),
  name: ignored,
  ...marked,
});
const user = z.looseObject({ role: z.literal('user'), content, name: optionalText, ...marked });
const result = z.looseObject({
  role: z.literal('tool'),
  tool_call_id: z.string(),
  content: content.nullable(),
  name: ignored,
  ...marked,
});
// Some frameworks copy a whole reply, with its role and annotations, into the text part that they hand back.
const echoedParts = [z.object(textPart.shape), z.object({ type: z.literal('refusal'), refusal: z.string() })] as const;
const assistant = z.looseObject({
  role: z.literal('assistant'),
  content: textOr(kinds('type', echoedParts)).nullish(),
  tool_calls: z.array(z.union([functionCall, otherCall])).nullish(),
  refusal: optionalText,
  name: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
  reasoning_details: z.array(jsonObject).nullish(),
  annotations: ignored,
  parsed: ignored,
  provider_specific_fields: ignored,
  ...marked,
});
const message = kinds('role', [system, user, assistant, result]);
/** These make a turn something other than an earlier reply in words. */
const TURN_FEATURES = ['function_call', 'audio', 'prefix', 'partial'];

const signature = z.looseObject(functionFields);
const functionTool = z.looseObject({ type: z.literal('function'), function: signature, annotations, ...marked });
const namedChoice = z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) });

const chatRequest = z.looseObject({
  model: ignored,
  stream: ignored,
  stream_options: ignored,
  messages: z.array(message).min(1, 'is empty'),
  tools: z.array(kinds('type', [functionTool])).nullish(),
  tool_choice: z.union([toolMode, z.literal('any'), kinds('type', [namedChoice])]).nullish(),
  parallel_tool_calls: flag,
  response_format: kinds('type', [
    z.object({ type: z.enum(['text', 'json_object']), schema: jsonObject.nullish() }),
    z.object({ type: z.literal('json_schema'), json_schema: z.object(jsonSchemaFields) }),
  ]).nullish(),
  // Local servers take -1 for no limit.
  max_tokens: z.preprocess((limit) => (limit === -1 ? null : limit), tokenLimit.nullish()),
  max_completion_tokens: tokenLimit.nullish(),
  // llama.cpp's own name for the limit. Passed on, it would override the one that a budget sets.
  n_predict: z.int().nullish(),
  stop: textOr(z.string()).nullish(),
  reasoning_effort: optionalText,
  temperature: sampling,
  top_p: sampling,
});

/** Reads the body of a request to OpenAI's Chat Completions. */
export function chatRequestOf(json: unknown): ModelRequest {
  const body = validate(chatRequest, json, 'request');
  const { tool_choice: choice, response_format: format, stop, n_predict: predicted } = body;
  const carrier = new Carrier('openai-chat');
  const request: ModelRequest = present({
    messages: body.messages.map((given) => messageOf(given, carrier)),
    tools: unlessEmpty(
      body.tools?.flatMap((given) =>
        given.type === 'other' ? carrier.tool(given.kind, given.block) : toolOf(given, carrier),
      ),
    ),
    parallelToolCalls: body.parallel_tool_calls,
    maxOutputTokens: body.max_completion_tokens ?? body.max_tokens ?? (predicted && predicted > 0 ? predicted : null),
    temperature: body.temperature,
    topP: body.top_p,
    stop: typeof stop === 'string' ? [stop] : unlessEmpty(stop),
    reasoningEffort: body.reasoning_effort,
  });
  const untranslated: Json = {};
  if (typeof choice === 'string') request.toolChoice = choice === 'any' ? 'required' : choice;
  else if (choice?.type === 'function') request.toolChoice = { name: choice.function.name };
  else if (choice) untranslated.tool_choice = choice.block;
  if (format?.type === 'json_schema') request.responseFormat = present(format.json_schema);
  else if (format?.type === 'json_object') request.responseFormat = present({ schema: format.schema });
  else if (format?.type === 'other') untranslated.response_format = format.block;
  return carrier.finish(request, carrier.rest(body, chatRequest), carrier.untranslated(untranslated));
}

function toolOf(given: z.output<typeof functionTool>, carrier: Carrier): Tool {
  const { name, description, parameters, strict } = given.function;
  const inner = carrier.rest(given.function, signature);
  return present({
    type: 'function',
    function: present({ name, description, parameters, strict }),
    annotations: annotationsOf(given.annotations ?? given.function.annotations),
    cache_control: given.cache_control,
    vendorFields: carrier.vendorFields(carrier.rest(given, functionTool), inner && { function: inner }),
  });
}

function messageOf(given: z.output<typeof message>, carrier: Carrier): Message {
  switch (given.role) {
    case 'other':
      return carrier.item(given.kind, given.block);
    case 'assistant':
      return assistantOf(given, carrier);
    case 'user': {
      const parts = markLast(contentOf(given.content, carrier), given);
      return present({ role: 'user', content: parts, name: given.name, vendorFields: carrier.restOf(given, user) });
    }
    case 'tool': {
      const { tool_call_id, cache_control } = given;
      const parts = contentOf(given.content ?? '', carrier);
      const vendorFields = carrier.restOf(given, result, true);
      return present({ role: 'tool', tool_call_id, content: parts, cache_control, vendorFields });
    }
    default: {
      const parts = markLast(contentOf(given.content, carrier), given) as string | TextPart[];
      return present({ role: given.role, content: parts, vendorFields: carrier.restOf(given, system) });
    }
  }
}

function assistantOf(given: z.output<typeof assistant>, carrier: Carrier): AssistantMessage {
  const { reasoning_content, reasoning, reasoning_details, cache_control } = given;
  const thoughts = present({ reasoning_content, reasoning, reasoning_details });
  const signatures = given.tool_calls?.map(({ extra_content }) => present({ extra_content })) ?? [];
  const blocks = [thoughts, ...signatures];
  const calls = unlessEmpty(given.tool_calls)?.map((call) => callOf(call, carrier));
  if (calls && cache_control) calls.at(-1)!.cache_control = cache_control;
  for (const feature of TURN_FEATURES) if (given[feature]) carrier.require(feature);
  const parts = Array.isArray(given.content)
    ? given.content.map((part) => {
        if (part.type === 'other') return carrier.optionalPart('', part.block);
        return part.type === 'text' ? present(part) : ({ type: 'text', text: part.refusal } as const);
      })
    : given.content;
  return {
    role: 'assistant',
    content: parts == null ? null : (markLast(parts, calls ? {} : given) as string | TextPart[]),
    ...present({
      tool_calls: calls,
      refusal: given.refusal,
      name: given.name,
      native: blocks.some((block) => Object.keys(block).length > 0) ? { api: 'openai-chat', blocks } : undefined,
      vendorFields: carrier.restOf(given, assistant, true),
    }),
  };
}

function callOf(given: z.output<typeof functionCall | typeof otherCall>, carrier: Carrier): MessageToolCall {
  const { id, type } = given;
  if (type && type !== 'function') {
    carrier.require(type);
    const vendorFields = carrier.restOf(given, { shape: { id } }, true);
    return { id, type: 'function', function: { name: type, arguments: '{}' }, vendorFields };
  }
  const { function: call, cache_control } = given as z.output<typeof functionCall>;
  const vendorFields = carrier.restOf(given, functionCall, true);
  return present({ id, type: 'function', function: call, cache_control, vendorFields });
}

function contentOf(given: z.output<typeof content>, carrier: Carrier): string | ContentPart[] {
  if (typeof given === 'string') return given;
  return given.map((part) => {
    if (part.type === 'other') return carrier.part(part.kind, part.block);
    const { cache_control } = part;
    if (part.type === 'text')
      return present({ type: 'text', text: part.text, cache_control, vendorFields: carrier.restOf(part, textPart) });
    const vendorFields = carrier.restOf(part, imagePart);
    return present({ type: 'image_url', image_url: present(part.image_url), cache_control, vendorFields });
  });
}

/** A cache mark on a message belongs to its last part. */
function markLast(
  given: string | ContentPart[],
  { cache_control }: { cache_control?: z.output<typeof cacheControl> },
): string | ContentPart[] {
  if (!cache_control || given.length === 0) return given;
  const parts: ContentPart[] = typeof given === 'string' ? [{ type: 'text', text: given }] : given;
  return parts.with(-1, { ...parts.at(-1)!, cache_control });
}
