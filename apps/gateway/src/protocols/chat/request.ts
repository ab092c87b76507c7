import type { AssistantMessage, ContentPart, Message, ModelRequest, TextPart, Tool } from '@daa/spec';
import { z } from 'zod';
import {
  cacheControl,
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
import { functionFields, imageDetail, jsonSchemaFields, openAiVendorFields, toolMode } from '../openai.ts';

const textPart = fields({ type: z.literal('text'), text: z.string(), cache_control: cacheControl });
const imagePart = fields({
  type: z.literal('image_url'),
  image_url: fields({ url: z.string(), detail: imageDetail }),
  cache_control: cacheControl,
});
const textContent = z.union([z.string(), z.array(z.discriminatedUnion('type', [textPart], naming('type')))]);
const content = z.union([z.string(), z.array(z.discriminatedUnion('type', [textPart, imagePart], naming('type')))]);

const toolCall = fields({
  id: z.string(),
  type: only('function'),
  function: fields({ name: z.string(), arguments: z.string(), parsed_arguments: opaque }),
  index: opaque,
});

// Some frameworks copy a whole reply, with its role and annotations, into the text part that they hand back.
const echoedTextPart = z.object(textPart.shape);
const reasoningFields = { reasoning_content: optionalText, reasoning: optionalText };

const assistantMessage = fields({
  role: z.literal('assistant'),
  content: z.union([z.string(), z.array(z.discriminatedUnion('type', [echoedTextPart], naming('type')))]).nullish(),
  tool_calls: z.array(toolCall).nullish(),
  refusal: optionalText,
  name: optionalText,
  ...reasoningFields,
  annotations: opaque,
  parsed: opaque,
  provider_specific_fields: opaque,
});

const message = z.discriminatedUnion(
  'role',
  [
    fields({ role: z.enum(['system', 'developer']), content: textContent, name: opaque }),
    fields({ role: z.literal('user'), content, name: optionalText }),
    assistantMessage,
    fields({ role: z.literal('tool'), tool_call_id: z.string(), content, name: opaque, cache_control: cacheControl }),
  ],
  naming('role'),
);

const tool = fields({ type: z.literal('function'), function: fields(functionFields), cache_control: cacheControl });

const vendorFields = {
  ...openAiVendorFields,
  store: flag,
  seed: opaque,
  frequency_penalty: opaque,
  presence_penalty: opaque,
  verbosity: opaque,
  prediction: opaque,
  thinking: opaque,
  top_k: opaque,
};

export const chatRequest = fields({
  model: z.string(),
  messages: z.array(message).min(1, 'is empty'),
  stream: flag,
  stream_options: fields({ include_usage: flag, include_obfuscation: only(false) }).nullish(),
  tools: z.array(z.discriminatedUnion('type', [tool], naming('type'))).nullish(),
  tool_choice: z
    .union([
      toolMode,
      z.discriminatedUnion(
        'type',
        [fields({ type: z.literal('function'), function: fields({ name: z.string() }) })],
        naming('type'),
      ),
    ])
    .nullish(),
  parallel_tool_calls: flag,
  response_format: z
    .discriminatedUnion(
      'type',
      [
        fields({ type: z.enum(['text', 'json_object']) }),
        fields({ type: z.literal('json_schema'), json_schema: fields(jsonSchemaFields) }),
      ],
      naming('type'),
    )
    .nullish(),
  max_tokens: tokenLimit.nullish(),
  max_completion_tokens: tokenLimit.nullish(),
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  reasoning_effort: optionalText,
  n: only(1),
  logprobs: only(false),
  top_logprobs: only(0),
  // Token numbers mean something else to each model.
  logit_bias: fields({}).nullish(),
  modalities: z.array(only('text')).nullish(),
  ...sampling,
  ...vendorFields,
});

type ChatRequest = z.output<typeof chatRequest>;

export function modelRequestOf(body: ChatRequest): ModelRequest {
  const { tool_choice: choice, response_format: format, stop } = body;
  const vendor = pick(body, vendorFields);
  return present({
    messages: body.messages.map(messageOf),
    tools: unlessEmpty(body.tools)?.map(toolOf),
    toolChoice: typeof choice === 'string' ? choice : choice && { name: choice.function.name },
    parallelToolCalls: body.parallel_tool_calls,
    responseFormat:
      format?.type === 'json_schema' ? present(format.json_schema) : format?.type === 'json_object' ? {} : undefined,
    maxOutputTokens: body.max_completion_tokens ?? body.max_tokens,
    temperature: body.temperature,
    topP: body.top_p,
    stop: typeof stop === 'string' ? [stop] : unlessEmpty(stop),
    reasoningEffort: body.reasoning_effort,
    vendorFields: vendor && { 'openai-chat': vendor },
  });
}

function toolOf(given: z.output<typeof tool>): Tool {
  return present({ ...given, function: present(given.function) });
}

function messageOf(given: z.output<typeof message>): Message {
  switch (given.role) {
    case 'assistant':
      return assistantOf(given);
    case 'user':
      return present({ ...given, content: contentOf(given.content) });
    case 'tool':
      return present({ ...given, name: undefined, content: contentOf(given.content) });
    default:
      return { role: given.role, content: contentOf(given.content) as string | TextPart[] };
  }
}

function assistantOf(given: z.output<typeof assistantMessage>): AssistantMessage {
  const reasoning = pick(given, reasoningFields);
  return {
    role: 'assistant',
    content: given.content == null ? null : (contentOf(given.content) as string | TextPart[]),
    ...present({
      tool_calls: unlessEmpty(given.tool_calls)?.map(({ id, function: call }) => ({
        id,
        type: 'function' as const,
        function: { name: call.name, arguments: call.arguments },
      })),
      refusal: given.refusal,
      name: given.name,
    }),
    ...(reasoning && { native: { api: 'openai-chat', blocks: [reasoning] } }),
  };
}

function contentOf(given: z.output<typeof content>): string | ContentPart[] {
  if (typeof given === 'string') return given;
  return given.map((part) =>
    part.type === 'text' ? present(part) : present({ ...part, image_url: present(part.image_url) }),
  );
}
