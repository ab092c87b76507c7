import { textOf, type AssistantMessage, type ContentPart, type Message, type ModelRequest } from '@daa/spec';
import type {
  ResponseCreateParams,
  ResponseIncludable,
  ResponseInputContent,
  ResponseInputItem,
  ResponseTextConfig,
} from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import type { Adapter, Plan } from '../core/adapter.ts';
import { isPlainText, itemOf } from '../core/history.ts';
import { withVendorFields } from '../core/json.ts';
import { isThinking, weave, type BlockReader } from '../core/native-turns.ts';
import { isReasoningModel } from './models.ts';
import { ResponseReader } from './responses-reply.ts';
import type { Server } from './server.ts';

const API = 'openai-responses';
const COUNTED = ['model', 'input', 'tools', 'tool_choice', 'parallel_tool_calls', 'text', 'reasoning', 'truncation'];
const PATH = '/responses';
const CALL_ID = /^[\w-]{1,64}$/;
const SMALLEST_OUTPUT_LIMIT = 16;

export function responsesAdapter(server: Server): Adapter<ResponseCreateParams> {
  return {
    api: API,
    hasRichResults: true,
    endpoint: server.endpoint,
    callIds: CALL_ID,
    lacks: (request) => [...server.lacks(request), 'stop'],
    salvage: (blocks) =>
      (blocks as ResponseInputItem[]).flatMap((item) => salvage(item, isReasoningModel(server.modelId))),
    encode: (request, plan) => withVendorFields(encode(server.modelId, request, plan), request.vendorFields?.[API]),
    async send(body, draft, sending) {
      const reader = new ResponseReader(draft);
      if (!body.stream) return reader.readWhole(await server.transport.post(PATH, body, sending));
      await server.transport.stream(PATH, body, sending, reader.readEvent);
    },
    async countTokens(body, sending) {
      const prompt = Object.fromEntries(Object.entries(body).filter(([name]) => COUNTED.includes(name)));
      return (await server.transport.post<{ input_tokens: number }>(`${PATH}/input_tokens`, prompt, sending))
        .input_tokens;
    },
  };
}

/**
 * Another model cannot decrypt the reasoning, but it can read its summary. An item's id would tie it to that reasoning,
 * and a search is nothing without its id.
 */
function salvage(item: ResponseInputItem, reasons: boolean): unknown[] {
  if (item.type === 'reasoning')
    return reasons && item.summary?.length ? [{ type: 'reasoning', summary: item.summary }] : [];
  if (item.type === 'web_search_call') return [];
  const text = ITEMS.textIn(item);
  if (text !== undefined)
    return [{ role: 'assistant', content: text, phase: 'phase' in item ? item.phase : undefined }];
  return [ITEMS.isCall(item) ? { type: item.type } : item];
}

function encode(model: string, request: ModelRequest, { stream, without }: Plan): ResponseCreateParams {
  const { toolChoice, maxOutputTokens, reasoningEffort } = request;
  const include: ResponseIncludable[] = [];
  if (isReasoningModel(model) && !without.has('encryptedReasoning')) include.push('reasoning.encrypted_content');
  if (!stream && !without.has('logprobs')) include.push('message.output_text.logprobs');
  return {
    model,
    input: request.messages.flatMap(encodeMessage),
    // Unlike Chat Completions, this API takes a tool to be strict unless it is told otherwise.
    tools: request.tools?.map(({ function: { name, description, parameters = null, strict }, vendorFields }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: strict ?? false,
      ...vendorFields?.[API],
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
  const item = itemOf(message);
  if (item) return [item as unknown as ResponseInputItem];
  const content = encodeContent(message.content);
  const fields = message.vendorFields?.[API];
  if (message.role !== 'tool') return [{ role: message.role, content, ...fields }];
  return [{ type: 'function_call_output', call_id: message.tool_call_id, output: content, ...fields }];
}

/** One text is a string however the client wrote it, since clients change its form as they move their cache marks. */
function encodeContent(content: string | ContentPart[]): string | ResponseInputContent[] {
  if (typeof content === 'string') return content;
  const [only] = content;
  const isOneText = content.length === 1 && only?.type === 'text' && isPlainText(only) && !only.vendorFields?.[API];
  return isOneText ? only.text : content.map(encodePart);
}

function encodePart(part: ContentPart): ResponseInputContent {
  const fields = part.vendorFields?.[API];
  if (part.type === 'text')
    return (
      (part.native?.block as ResponseInputContent | undefined) ?? { type: 'input_text', text: part.text, ...fields }
    );
  return { type: 'input_image', image_url: part.image_url.url, detail: part.image_url.detail ?? 'auto', ...fields };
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
  const calls = (message.tool_calls ?? []).map(({ id, function: call, vendorFields }): ResponseInputItem => ({
    type: 'function_call',
    call_id: id,
    ...call,
    ...vendorFields?.[API],
  }));
  // Reasoning that nothing follows is rejected.
  if (!text && calls.length === 0 && (message.native?.blocks ?? []).every(isThinking)) return [];
  return weave(message.native, text ? [{ role: 'assistant', content: text }] : [], calls, ITEMS);
}
