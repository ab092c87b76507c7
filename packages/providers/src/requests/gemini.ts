import type { AssistantMessage, ContentPart, Message, MessageToolCall, ModelRequest, TextPart, Tool } from '@daa/spec';
import { validate } from '@daa/io';
import { z } from 'zod';
import { otherFields, type Json } from '../core/json.ts';
import { Carrier } from './carrier.ts';
import {
  annotations,
  annotationsOf,
  flag,
  ignored,
  jsonObject,
  optionalText,
  present,
  sampling,
  tokenLimit,
  unlessEmpty,
} from './fields.ts';
import { camelCased, jsonSchemaOf } from './gemini-schema.ts';

type Fields<Shape extends z.ZodRawShape> = z.ZodType<z.output<z.ZodObject<Shape, z.core.$loose>>> & { shape: Shape };

function fields<Shape extends z.ZodRawShape>(shape: Shape): Fields<Shape> {
  return Object.assign(z.preprocess(camelCased, z.looseObject(shape)), { shape });
}

/** The API takes one value in place of a list. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (value === undefined ? value : [value].flat()), z.array(item));
}

const functionResponse = fields({ id: optionalText, name: z.string(), response: jsonObject.nullish() });
const part = fields({
  text: optionalText,
  thought: flag,
  thoughtSignature: optionalText,
  inlineData: fields({ mimeType: z.string(), data: z.string() }).nullish(),
  fileData: fields({}).nullish(),
  functionCall: fields({ id: optionalText, name: z.string(), args: jsonObject.nullish() }).nullish(),
  functionResponse: functionResponse.nullish(),
});
const content = fields({ role: optionalText, parts: listOf(part).default([]) });
const declaration = fields({
  name: z.string().min(1),
  description: optionalText,
  parameters: jsonObject.nullish(),
  parametersJsonSchema: jsonObject.nullish(),
  response: ignored,
  responseJsonSchema: ignored,
  annotations,
});
const toolConfig = fields({
  functionCallingConfig: fields({ mode: optionalText, allowedFunctionNames: z.array(z.string()).nullish() }).nullish(),
});
const generationConfig = fields({
  maxOutputTokens: tokenLimit.nullish(),
  temperature: sampling,
  topP: sampling,
  stopSequences: z.array(z.string()).nullish(),
  responseMimeType: optionalText,
  responseSchema: jsonObject.nullish(),
  responseJsonSchema: jsonObject.nullish(),
  thinkingConfig: fields({ thinkingLevel: optionalText, thinkingBudget: z.number().nullish() }).nullish(),
});
const geminiRequest = fields({
  model: ignored,
  contents: listOf(content).refine((contents) => contents.length > 0, 'is empty'),
  systemInstruction: content.nullish(),
  tools: listOf(fields({ functionDeclarations: listOf(declaration).nullish() })).nullish(),
  toolConfig: toolConfig.nullish(),
  generationConfig: generationConfig.nullish(),
});

type Part = z.output<typeof part>;

const TOOL_MODES = new Map<string | undefined, ModelRequest['toolChoice']>([
  ['AUTO', 'auto'],
  ['NONE', 'none'],
  ['ANY', 'required'],
]);

/** Reads the body of a request to Gemini's `generateContent`. */
export function geminiRequestOf(json: unknown): ModelRequest {
  const body = validate(geminiRequest, json, 'request');
  const carrier = new Carrier('google');
  const config = body.generationConfig ?? {};
  const { responseMimeType: mimeType, responseSchema, thinkingConfig } = config;
  const { mode, allowedFunctionNames: allowed } = body.toolConfig?.functionCallingConfig ?? {};
  const choice = TOOL_MODES.get(mode?.toUpperCase());
  const system = body.systemInstruction?.parts.map((given) => partOf(given, carrier)) as TextPart[] | undefined;
  const tools = body.tools?.flatMap(({ functionDeclarations, ...hosted }) => [
    ...Object.entries(present(hosted)).flatMap(([kind, settings]) => carrier.tool(kind, { [kind]: settings })),
    ...(functionDeclarations ?? []).map((given) => toolOf(given, carrier)),
  ]);
  const schema = config.responseJsonSchema ?? (responseSchema && jsonSchemaOf(responseSchema));
  const request: ModelRequest = present({
    messages: [
      ...(system?.length ? [{ role: 'system' as const, content: system }] : []),
      ...messagesOf(body.contents, carrier),
    ],
    tools: unlessEmpty(tools?.filter((tool) => !allowed?.length || allowed.includes(tool.function.name))),
    toolChoice: choice === 'required' && allowed?.length === 1 ? { name: allowed[0]! } : choice,
    responseFormat: mimeType === 'application/json' ? present({ schema }) : undefined,
    maxOutputTokens: config.maxOutputTokens,
    temperature: config.temperature,
    topP: config.topP,
    stop: unlessEmpty(config.stopSequences),
    reasoningEffort: thinkingConfig?.thinkingBudget === 0 ? 'none' : thinkingConfig?.thinkingLevel?.toLowerCase(),
  });
  const isOtherType = mimeType && !['application/json', 'text/plain'].includes(mimeType);
  const otherType = isOtherType ? { responseMimeType: mimeType, responseSchema } : {};
  const tuning = {
    ...carrier.rest(config, generationConfig),
    ...carrier.untranslated({ thinkingConfig, ...otherType }),
  };
  return carrier.finish(request, carrier.rest(body, geminiRequest), {
    generationConfig: Object.keys(tuning).length > 0 ? tuning : undefined,
    toolConfig: carrier.rest(body.toolConfig, toolConfig),
  });
}

function toolOf(given: z.output<typeof declaration>, carrier: Carrier): Tool {
  const parameters = given.parametersJsonSchema ?? (given.parameters && jsonSchemaOf(given.parameters));
  return present({
    type: 'function',
    function: present({ name: given.name, description: given.description, parameters }),
    annotations: annotationsOf(given.annotations),
    vendorFields: carrier.restOf(given, declaration),
  });
}

function messagesOf(contents: z.output<typeof content>[], carrier: Carrier): Message[] {
  const messages: Message[] = [];
  /** Ids are optional, so a result that has none answers the first open call of its name. */
  let open: MessageToolCall[] = [];
  let start = 0;
  for (const [index, { role, parts }] of contents.entries()) {
    if (role === 'model') {
      // A client that streams may keep each chunk of a turn as a content of its own.
      if (contents[index + 1]?.role === 'model') continue;
      const turn = turnOf(
        contents.slice(start, index + 1).flatMap((piece) => piece.parts),
        index,
        carrier,
      );
      messages.push(turn);
      open = [...(turn.tool_calls ?? [])];
      continue;
    }
    start = index + 1;
    for (const { functionResponse: result } of parts) {
      if (!result) continue;
      const byId = open.findIndex(({ id }) => id === result.id);
      const at = byId >= 0 ? byId : open.findIndex((call) => call.function.name === result.name);
      messages.push(resultOf(result, at < 0 ? '' : open.splice(at, 1)[0]!.id, carrier));
    }
    const others = parts.filter((given) => !given.functionResponse).map((given) => partOf(given, carrier));
    if (others.length > 0) messages.push({ role: 'user', content: others });
  }
  return messages;
}

function resultOf(given: z.output<typeof functionResponse>, tool_call_id: string, carrier: Carrier): Message {
  const response = given.response ?? {};
  const only = Object.keys(response).length === 1 ? (response.output ?? response.error) : undefined;
  const isText = typeof only === 'string';
  return present({
    role: 'tool',
    tool_call_id,
    content: isText ? only : JSON.stringify(response),
    is_error: response.error ? true : undefined,
    vendorFields: carrier.vendorFields(carrier.rest(given, functionResponse), isText ? undefined : { response }),
  });
}

function turnOf(parts: Part[], place: number, carrier: Carrier): AssistantMessage {
  const text = parts.map((given) => (given.thought ? '' : (given.text ?? ''))).join('');
  const calls = parts.flatMap(({ functionCall: call }, index): MessageToolCall[] => {
    if (!call) return [];
    const id = call.id ?? `call_${place}_${index}`;
    return [{ id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.args ?? {}) } }];
  });
  const others = parts.flatMap<Json>(
    (given) => otherFields(given, ['text', 'thought', 'thoughtSignature', 'functionCall']) ?? [],
  );
  for (const kind of others.flatMap((other) => Object.keys(other))) carrier.require(kind);
  const isNative = others.length > 0 || parts.some(({ thoughtSignature }) => thoughtSignature);
  return {
    role: 'assistant',
    content: text || null,
    ...present({
      tool_calls: unlessEmpty(calls),
      native: isNative ? { api: 'google', blocks: parts.map((given) => present(given)) } : undefined,
    }),
  };
}

function partOf(given: Part, carrier: Carrier): ContentPart {
  const { text, inlineData: file } = given;
  if (text != null) return present({ type: 'text', text, vendorFields: carrier.restOf(given, part) });
  const block: Json = present(given);
  if (!file?.mimeType.startsWith('image/')) return carrier.part(Object.keys(block)[0] ?? 'part', block);
  // Google's Python client writes base64 in the alphabet for URLs, which other vendors do not read.
  const url = `data:${file.mimeType};base64,${Buffer.from(file.data, 'base64').toString('base64')}`;
  return present({ type: 'image_url', image_url: { url }, vendorFields: carrier.restOf(given, part) });
}
