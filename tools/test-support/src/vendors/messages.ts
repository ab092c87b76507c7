import { completionTokens, usageOf, type Usage } from '@daa/spec';
import { demand, demandKnownFields, pieces, randomId, type Exchange, type Protocol, type Turn } from './protocol.ts';

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
}

interface MessagesBody {
  messages: { role: string; content: string | Block[] }[];
  system?: string | Block[];
  max_tokens: number;
  temperature?: number;
  top_p?: number;
  tools?: { name: string; input_schema?: { type?: string } }[];
  tool_choice?: { type: string };
}

const FIELDS = `model messages max_tokens system tools tool_choice stream stop_sequences temperature top_p top_k thinking
  output_config metadata cache_control service_tier inference_geo speed container context_management`;
const STOP = {
  stop: 'end_turn',
  'tool-calls': 'tool_use',
  length: 'max_tokens',
  refusal: 'refusal',
  other: 'pause_turn',
};
const ERRORS: Record<number, string> = {
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
const IDENTIFIER = /^[\w-]{1,64}$/;

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** A thinking block is bound to the model and to the text that came before it. */
function signatureAt(index: number, thinking: string | undefined, { body, sign }: Exchange<MessagesBody>): string {
  const earlier = [body.system, ...body.messages.slice(0, index).map(({ content }) => content)].flatMap(blocksOf);
  return sign(thinking, earlier.map(({ text }) => text ?? '').join(''));
}

function checkMessages(exchange: Exchange<MessagesBody>): void {
  const { messages } = exchange.body;
  const seen = new Set<string>();
  const open = new Set<string>();
  demand(messages?.length, 'messages: at least one message is required');
  for (const [index, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    const isLaterSystem = role === 'system' && index > 0 && /^claude-[a-z]+-5/.test(exchange.model);
    demand(role === 'user' || role === 'assistant' || isLaterSystem, `messages.${index}: unexpected role "${role}"`);
    demand(blocks.length > 0, `messages.${index}: all messages must have non-empty content`);
    for (const { tool_use_id: id = '' } of blocks.slice(0, open.size)) open.delete(id);
    demand(open.size === 0, `messages.${index}: tool_use ids were found without tool_result blocks immediately after`);
    const asked = blocksOf(messages[index - 1]?.content).map(({ id }) => id);
    for (const { type, id = '', ...block } of blocks) {
      if (type === 'text') demand(block.text?.trim(), 'text content blocks must contain non-whitespace text');
      if (type === 'tool_result')
        demand(asked.includes(block.tool_use_id ?? ''), 'unexpected tool_use_id in tool_result');
      if (type === 'thinking') {
        const isSigned = block.signature === signatureAt(index, block.thinking, exchange);
        demand(isSigned, `messages.${index}: Invalid \`signature\` in \`thinking\` block`);
      }
      if (type !== 'tool_use') continue;
      demand(IDENTIFIER.test(id), "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'");
      demand(!seen.has(id), 'tool_use ids must be unique');
      demand(block.input?.constructor === Object, 'tool_use.input: Input should be a valid dictionary');
      seen.add(id);
      open.add(id);
    }
  }
  demand(open.size === 0, 'tool_use ids were found without tool_result blocks immediately after');
}

function contentOf(turn: Turn, exchange: Exchange<MessagesBody>): Block[] {
  const { thinking, toolCalls } = turn;
  const text = turn.refusal ?? turn.text;
  const signature = thinking && signatureAt(exchange.body.messages.length, thinking, exchange);
  return [
    ...(thinking ? [{ type: 'thinking', thinking, signature }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...toolCalls.map(({ id = randomId('toolu_'), name, arguments: input }) => ({
      type: 'tool_use',
      id,
      name,
      input: JSON.parse(input),
    })),
  ];
}

function wireUsage(usage: Usage = usageOf()): object {
  return {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cachedInput,
    cache_creation_input_tokens: usage.cacheWrite + usage.longCacheWrite,
    cache_creation: { ephemeral_5m_input_tokens: usage.cacheWrite, ephemeral_1h_input_tokens: usage.longCacheWrite },
    output_tokens: completionTokens(usage),
    output_tokens_details: { thinking_tokens: usage.reasoning },
  };
}

function whole(turn: Turn, exchange: Exchange<MessagesBody>): object {
  return {
    id: randomId('msg_'),
    type: 'message',
    role: 'assistant',
    model: exchange.model,
    content: contentOf(turn, exchange),
    stop_reason: STOP[turn.finishReason],
    stop_sequence: null,
    usage: wireUsage(turn.usage),
  };
}

function blockEvents(block: Block, index: number): object[] {
  const empty = { text: { text: '' }, thinking: { thinking: '', signature: '' }, tool_use: { input: {} } }[block.type];
  const deltas = [
    ...pieces(block.text ?? '').map((text) => ({ type: 'text_delta', text })),
    ...pieces(block.thinking ?? '').map((thinking) => ({ type: 'thinking_delta', thinking })),
    ...(block.signature ? [{ type: 'signature_delta', signature: block.signature }] : []),
    ...pieces(JSON.stringify(block.input) ?? '').map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

export const messages: Protocol<MessagesBody> = {
  namesEvents: true,
  whole,

  error(status, message) {
    const type = ERRORS[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
    return { type: 'error', error: { type, message } };
  },

  check(exchange) {
    const { model, body } = exchange;
    demandKnownFields(body, FIELDS);
    demand(body.max_tokens > 0, 'max_tokens: Field required');
    checkMessages(exchange);
    for (const { name, input_schema } of body.tools ?? []) {
      demand(IDENTIFIER.test(name), "tools.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'");
      demand(input_schema?.type === 'object', "tools.input_schema.type: Input should be 'object'");
    }
    if (/^claude-[a-z]+-5/.test(model)) {
      demand((body.temperature ?? 1) === 1, '`temperature` is deprecated for this model.');
      demand(body.top_p === undefined, '`top_p` is deprecated for this model.');
    }
    const isForced = ['any', 'tool'].includes(body.tool_choice?.type ?? '');
    demand(!isForced || !/^claude-(opus|sonnet)-5-/.test(model), 'Forced tool_choice is not supported for this model.');
  },

  events(turn, exchange) {
    const usage = wireUsage(turn.usage && { ...turn.usage, output: 1, reasoning: 0 });
    const finalUsage = {
      input_tokens: null,
      output_tokens: turn.usage ? completionTokens(turn.usage) : 0,
      output_tokens_details: { thinking_tokens: turn.usage?.reasoning ?? 0 },
    };
    return [
      { type: 'message_start', message: { ...whole(turn, exchange), content: [], stop_reason: null, usage } },
      ...contentOf(turn, exchange).flatMap(blockEvents),
      {
        type: 'message_delta',
        delta: { stop_reason: STOP[turn.finishReason], stop_sequence: null },
        usage: finalUsage,
      },
      { type: 'message_stop' },
    ];
  },
};
