import {
  textOf,
  type AssistantMessage,
  type ContentPart,
  type Message,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import type {
  ResponseCreateParams,
  ResponseIncludable,
  ResponseInputContent,
  ResponseInputItem,
  ResponseTextConfig,
} from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import { withVendorFields, type Adapter, type Plan } from '../core/adapter.ts';
import { weave, type BlockReader } from '../core/native-turns.ts';
import { isReasoningModel } from './models.ts';
import { readEvents, readResponse } from './responses-reply.ts';
import { fetchEvents, fetchWhole, type Server } from './server.ts';

const PATH = '/responses';
const CALL_ID = /^[\w-]{1,64}$/;
const SMALLEST_OUTPUT_LIMIT = 16;

export function responsesAdapter(server: Server): Adapter<ResponseCreateParams> {
  return {
    api: 'openai-responses',
    endpoint: server.endpoint,
    callIds: CALL_ID,
    lacks: (request) => [...server.lacks(request), 'stop'],
    salvage: (turn) => (isReasoningModel(server.modelId) ? keepSummaries(turn) : undefined),
    encode: (request, plan) =>
      withVendorFields(encode(server.modelId, request, plan), request.vendorFields?.['openai-responses']),
    async send(body, draft, signal) {
      if (!body.stream) return readResponse(await fetchWhole(server.client, PATH, body, signal), draft);
      await readEvents(await fetchEvents(server.client, PATH, body, signal), draft);
    },
  };
}

/** Another model cannot decrypt the reasoning, but it can read its summary. */
function keepSummaries(turn: NativeTurn): NativeTurn | undefined {
  if (turn.api !== 'openai-responses') return undefined;
  const blocks = (turn.blocks as ResponseInputItem[]).flatMap((item) =>
    item.type === 'reasoning' && item.summary?.length ? [{ type: 'reasoning', summary: item.summary }] : [],
  );
  return { api: turn.api, blocks };
}

function encode(model: string, request: ModelRequest, { stream, without }: Plan): ResponseCreateParams {
  const { toolChoice, maxOutputTokens, reasoningEffort } = request;
  const include: ResponseIncludable[] = [];
  if (isReasoningModel(model)) include.push('reasoning.encrypted_content');
  if (!stream && !without.has('logprobs')) include.push('message.output_text.logprobs');
  return {
    model,
    input: request.messages.flatMap(encodeMessage),
    // Unlike Chat Completions, this API takes a tool to be strict unless it is told otherwise.
    tools: request.tools?.map(({ function: { name, description, parameters = null, strict } }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: strict ?? false,
    })),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', name: toolChoice.name } : toolChoice,
    parallel_tool_calls: request.parallelToolCalls,
    text: encodeFormat(request.responseFormat),
    max_output_tokens: maxOutputTokens && Math.max(SMALLEST_OUTPUT_LIMIT, maxOutputTokens),
    temperature: request.temperature,
    top_p: request.topP,
    reasoning: reasoningEffort ? { effort: reasoningEffort as ReasoningEffort } : undefined,
    include: include.length > 0 ? include : undefined,
    store: false,
    stream: stream || undefined,
  };
}

function encodeFormat(format: ModelRequest['responseFormat']): ResponseTextConfig | undefined {
  if (!format) return undefined;
  const { schema, name = 'response', description, strict = false } = format;
  return { format: schema ? { type: 'json_schema', name, description, schema, strict } : { type: 'json_object' } };
}

function encodeMessage(message: Message): ResponseInputItem[] {
  if (message.role === 'assistant') return encodeTurn(message);
  const content = typeof message.content === 'string' ? message.content : message.content.map(encodePart);
  if (message.role !== 'tool') return [{ role: message.role, content }];
  return [{ type: 'function_call_output', call_id: message.tool_call_id, output: content }];
}

function encodePart(part: ContentPart): ResponseInputContent {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  return { type: 'input_image', image_url: part.image_url.url, detail: part.image_url.detail ?? 'auto' };
}

const ITEMS: BlockReader<ResponseInputItem> = {
  textIn(item) {
    if (!('role' in item && 'content' in item)) return undefined;
    if (typeof item.content === 'string') return item.content;
    return item.content.map((part) => ('text' in part ? part.text : 'refusal' in part ? part.refusal : '')).join('');
  },
  isCall: (item) => item.type === 'function_call',
  update: (native, current) =>
    current.type === 'function_call' ? ({ ...native, ...current } as typeof current) : native,
};

function encodeTurn(message: AssistantMessage): ResponseInputItem[] {
  const text = textOf(message) || message.refusal;
  const calls = (message.tool_calls ?? []).map(({ id, function: call }): ResponseInputItem => ({
    type: 'function_call',
    call_id: id,
    ...call,
  }));
  // Reasoning that nothing follows is rejected.
  if (!text && calls.length === 0) return [];
  return weave(message.native, text ? [{ role: 'assistant', content: text }] : [], calls, ITEMS);
}
