import type { Message, ModelRequest } from '@daa/spec';
import { z } from 'zod';
import {
  fields,
  flag,
  naming,
  only,
  opaque,
  optionalText,
  pick,
  present,
  sampling,
  tokenLimit,
  unlessEmpty,
} from '../fields.ts';
import { jsonSchemaFields, openAiVendorFields, toolMode } from '../openai.ts';
import { inputItem, messagesOf, type Item } from './items.ts';
import { declaredTool, functionsOf, type Toolbox } from './tools.ts';

const reasoningFields = { summary: opaque, generate_summary: opaque, context: opaque };
const vendorFields = { ...openAiVendorFields, client_metadata: opaque };

const textFormat = z.discriminatedUnion(
  'type',
  [fields({ type: z.enum(['text', 'json_object']) }), fields({ type: z.literal('json_schema'), ...jsonSchemaFields })],
  naming('type'),
);

export const responsesRequest = fields({
  model: z.string(),
  input: z.union([z.string(), z.array(inputItem)]),
  instructions: optionalText,
  previous_response_id: optionalText,
  store: flag,
  stream: flag,
  stream_options: fields({ include_obfuscation: only(false) }).nullish(),
  tools: z.array(declaredTool).nullish(),
  tool_choice: z
    .union([
      toolMode,
      z.discriminatedUnion(
        'type',
        [fields({ type: z.enum(['function', 'custom']), name: z.string() })],
        naming('type'),
      ),
    ])
    .nullish(),
  parallel_tool_calls: flag,
  text: fields({ format: textFormat.nullish(), verbosity: opaque }).nullish(),
  reasoning: fields({ effort: optionalText, mode: only('standard'), ...reasoningFields }).nullish(),
  max_output_tokens: tokenLimit.nullish(),
  include: z.array(only('reasoning.encrypted_content')).nullish(),
  background: only(false),
  truncation: only('disabled'),
  top_logprobs: only(0),
  ...sampling,
  ...vendorFields,
});

export type ResponsesRequest = z.output<typeof responsesRequest>;

export function modelRequestOf(body: ResponsesRequest, items: readonly Item[], toolbox: Toolbox): ModelRequest {
  const { tool_choice: choice, instructions } = body;
  const system: Message[] = instructions ? [{ role: 'system', content: instructions }] : [];
  const vendor = present({
    ...pick(body, vendorFields),
    reasoning: pick(body.reasoning ?? {}, reasoningFields),
    text: body.text?.verbosity == null ? undefined : { verbosity: body.text.verbosity },
  });
  return present({
    messages: [...system, ...messagesOf(items)],
    tools: unlessEmpty(functionsOf(toolbox)),
    toolChoice: typeof choice === 'string' ? choice : choice && { name: choice.name },
    parallelToolCalls: body.parallel_tool_calls,
    responseFormat: body.text?.format && formatOf(body.text.format),
    maxOutputTokens: body.max_output_tokens,
    temperature: body.temperature,
    topP: body.top_p,
    reasoningEffort: body.reasoning?.effort,
    vendorFields: Object.keys(vendor).length > 0 ? { 'openai-responses': vendor } : undefined,
  });
}

function formatOf(format: z.output<typeof textFormat>): ModelRequest['responseFormat'] {
  if (format.type !== 'json_schema') return format.type === 'json_object' ? {} : undefined;
  const { type, ...schema } = format;
  return present(schema);
}
