import { completionTokens, promptTokens } from '@daa/spec';
import { checkSampling, checkToolName, openaiError } from './openai-rules.ts';
import { demand, demandKnownFields, pieces, randomId, type Exchange, type Protocol, type Turn } from './protocol.ts';

interface Item {
  type?: string;
  id?: string;
  role?: string;
  status?: string;
  content?: string | { type: string; text?: string; refusal?: string; annotations?: []; logprobs?: object[] }[];
  call_id?: string;
  name?: string;
  arguments?: string;
  summary?: object[];
  encrypted_content?: string;
}

interface ResponsesBody {
  input: string | Item[];
  tools?: { type: string; name: string }[];
  include?: string[];
  reasoning?: { effort?: string };
  temperature?: number;
  top_p?: number;
  max_output_tokens?: number;
}

const FIELDS = `model input instructions include tools tool_choice parallel_tool_calls text reasoning max_output_tokens
  temperature top_p top_logprobs store stream stream_options metadata user safety_identifier service_tier truncation
  previous_response_id prompt_cache_key prompt_cache_options prompt_cache_retention max_tool_calls client_metadata`;
const LOGPROBS = 'message.output_text.logprobs';
const INCOMPLETE: Record<string, string> = { length: 'max_output_tokens', refusal: 'content_filter' };

function checkItems(items: Item[], { sign }: Exchange<ResponsesBody>): void {
  const open = new Set<string>();
  for (const [index, { type = 'message', call_id: callId = '', ...item }] of items.entries()) {
    demand(callId.length <= 64, "Invalid 'call_id': string too long. Expected at most 64 characters.");
    if (type === 'reasoning') {
      const isSummaryAlone = !item.id && !item.encrypted_content;
      demand(
        isSummaryAlone || item.encrypted_content === sign(item.id),
        `The encrypted content for item ${item.id} could not be verified.`,
      );
      const next = items[index + 1];
      const isFollowed = next && next.role !== 'user' && next.type !== 'function_call_output';
      demand(isFollowed, `Item '${item.id}' of type 'reasoning' was provided without its required following item.`);
    } else if (type === 'function_call') {
      checkToolName(item.name ?? '');
      demand(!open.has(callId), `Duplicate call_id ${callId}.`);
      open.add(callId);
    } else if (type === 'function_call_output') {
      demand(open.delete(callId), `No tool call found for function call output with call_id ${callId}.`);
    } else if (type === 'message') {
      const allowed =
        item.role === 'assistant' ? ['output_text', 'refusal'] : ['input_text', 'input_image', 'input_file'];
      for (const part of Array.isArray(item.content) ? item.content : []) {
        demand(allowed.includes(part.type), `Invalid value: '${part.type}'.`);
        demandKnownFields(part, 'type text refusal annotations logprobs image_url detail filename file_data');
      }
    }
  }
  demand(open.size === 0, `No tool output found for function call ${[...open].join()}.`);
}

function outputOf(turn: Turn, { body, sign }: Exchange<ResponsesBody>): Item[] {
  const output: Item[] = [];
  if (turn.thinking) {
    const id = randomId('rs_');
    const encrypted_content = body.include?.includes('reasoning.encrypted_content') ? sign(id) : undefined;
    output.push({ type: 'reasoning', id, summary: [{ type: 'summary_text', text: turn.thinking }], encrypted_content });
  }
  if (turn.text || turn.refusal) {
    const logprobs = body.include?.includes(LOGPROBS) ? turn.logprobs?.map((logprob) => ({ logprob })) : undefined;
    const content: Item['content'] = turn.refusal
      ? [{ type: 'refusal', refusal: turn.refusal }]
      : [{ type: 'output_text', text: turn.text, annotations: [], logprobs }];
    output.push({ type: 'message', id: randomId('msg_'), role: 'assistant', status: 'completed', content });
  }
  for (const { id = randomId('call_'), ...call } of turn.toolCalls)
    output.push({ type: 'function_call', id: randomId('fc_'), call_id: id, status: 'completed', ...call });
  return output;
}

function whole(turn: Turn, exchange: Exchange<ResponsesBody>): { status: string; output: Item[] } {
  const { usage } = turn;
  const reason = turn.refusal ? undefined : INCOMPLETE[turn.finishReason];
  const response = {
    id: randomId('resp_'),
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: exchange.model,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    error: null,
    output: outputOf(turn, exchange),
    usage: usage && {
      input_tokens: promptTokens(usage),
      input_tokens_details: { cached_tokens: usage.cachedInput, cache_write_tokens: usage.cacheWrite },
      output_tokens: completionTokens(usage),
      output_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: promptTokens(usage) + completionTokens(usage),
    },
  };
  return response;
}

function itemEvents(item: Item, output_index: number): object[] {
  const place = { output_index, item_id: item.id };
  const deltas = (kind: string, text = ''): object[] =>
    pieces(text).map((delta) => ({ type: `response.${kind}.delta`, ...place, content_index: 0, delta }));
  const part = Array.isArray(item.content) ? item.content[0] : undefined;
  const empty = { ...item, ...(part && { content: [] }), ...(item.call_id && { arguments: '' }) };
  return [
    { type: 'response.output_item.added', output_index, item: empty },
    ...deltas('output_text', part?.text),
    ...deltas('refusal', part?.refusal),
    ...deltas('function_call_arguments', item.arguments),
    { type: 'response.output_item.done', output_index, item },
  ];
}

export const responses: Protocol<ResponsesBody> = {
  namesEvents: true,
  error: (status, message) => ({ type: 'error', ...openaiError(status, message) }),
  whole,

  check(exchange) {
    const { model, body } = exchange;
    const { temperature, top_p, include, input, max_output_tokens: limit = Infinity } = body;
    demandKnownFields(body, FIELDS);
    demand(limit >= 16, "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.");
    checkSampling(model, body.reasoning?.effort, { temperature, top_p, logprobs: include?.includes(LOGPROBS) });
    for (const tool of body.tools?.filter(({ type }) => type === 'function') ?? []) {
      demandKnownFields(tool, 'type name description parameters strict');
      checkToolName(tool.name);
    }
    if (typeof input !== 'string') checkItems(input, exchange);
  },

  events(turn, exchange) {
    const response = whole(turn, exchange);
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...response.output.flatMap(itemEvents),
      { type: `response.${response.status}`, response },
    ].map((event, sequence_number) => ({ ...event, sequence_number }));
  },
};
