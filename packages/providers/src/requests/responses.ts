import type { Message, ModelRequest } from '@daa/spec';
import { validate } from '@daa/io';
import { z } from 'zod';
import type { Json } from '../core/json.ts';
import { Carrier } from './carrier.ts';
import {
  flag,
  ignored,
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
import { inputItem, messagesOf } from './responses-items.ts';
import { declaredTool, flatName, functionsOf, toolboxOf, type Toolbox } from './responses-tools.ts';

const textFormat = kinds('type', [
  z.object({ type: z.enum(['text', 'json_object']) }),
  z.object({ type: z.literal('json_schema'), ...jsonSchemaFields }),
]);
const textConfig = z.looseObject({ format: textFormat.nullish() });
const reasoning = z.looseObject({ effort: optionalText });
const namedChoice = z.object({ type: z.enum(['function', 'custom']), name: z.string(), namespace: optionalText });

const responsesRequest = z.looseObject({
  model: ignored,
  stream: ignored,
  stream_options: ignored,
  store: ignored,
  previous_response_id: ignored,
  background: ignored,
  background_options: ignored,
  input: textOr(inputItem).default([]),
  instructions: optionalText,
  tools: z.array(declaredTool).nullish(),
  tool_choice: z.union([toolMode, kinds('type', [namedChoice])]).nullish(),
  parallel_tool_calls: flag,
  text: textConfig.nullish(),
  reasoning: reasoning.nullish(),
  max_output_tokens: tokenLimit.nullish(),
  include: z.array(z.string()).nullish(),
  temperature: sampling,
  top_p: sampling,
});

/** Reads the body of a request to OpenAI's Responses, whose `input` must hold the whole conversation. */
export function responsesRequestOf(json: unknown): ModelRequest {
  return readResponsesRequest(json).request;
}

/** The same, with the tools as the client declared them, which its answer must name. */
export function readResponsesRequest(json: unknown): { request: ModelRequest; toolbox: Toolbox } {
  const body = validate(responsesRequest, json, 'request');
  const { input, tool_choice: choice, instructions } = body;
  const carrier = new Carrier('openai-responses');
  const items = typeof input === 'string' ? [{ type: 'message', role: 'user', content: input } as const] : input;
  const added = items.flatMap((item) => (item.type === 'additional_tools' ? item.tools : []));
  const toolbox = toolboxOf(body.tools ?? [], added, carrier);
  const system: Message[] = instructions ? [{ role: 'system', content: instructions }] : [];
  const request: ModelRequest = present({
    messages: [...system, ...messagesOf(items, toolbox, carrier)],
    tools: unlessEmpty(functionsOf(toolbox, carrier)),
    parallelToolCalls: body.parallel_tool_calls,
    maxOutputTokens: body.max_output_tokens,
    temperature: body.temperature,
    topP: body.top_p,
    reasoningEffort: body.reasoning?.effort,
  });

  const text: Json = { ...carrier.rest(body.text, textConfig) };
  const format = body.text?.format;
  if (format?.type === 'json_object') request.responseFormat = {};
  else if (format?.type === 'json_schema') request.responseFormat = present({ ...format, type: undefined });
  else if (format?.type === 'other') Object.assign(text, carrier.untranslated({ format: format.block }));

  if (typeof choice === 'string') request.toolChoice = choice;
  else if (choice && choice.type !== 'other') request.toolChoice = { name: flatName(choice.name, choice.namespace) };

  // The provider asks for encrypted reasoning itself, of the models that have any.
  const include = unlessEmpty(body.include?.filter((name) => name !== 'reasoning.encrypted_content'));
  if (include?.includes('message.output_text.logprobs')) carrier.require('logprobs');
  const otherChoice = typeof choice === 'object' && choice?.type === 'other' ? choice.block : undefined;
  return {
    toolbox,
    request: carrier.finish(
      request,
      carrier.rest(body, responsesRequest),
      carrier.untranslated({ tool_choice: otherChoice }),
      {
        include,
        reasoning: carrier.rest(body.reasoning, reasoning),
        text: Object.keys(text).length > 0 ? text : undefined,
        // The vendor adds to a conversation only what it stores.
        store: body.conversation ? true : undefined,
      },
    ),
  };
}
