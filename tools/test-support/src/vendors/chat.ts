import { completionTokens, promptTokens, type Usage } from '@daa/spec';
import { checkSampling, checkToolName, isReasoningModel, openaiError } from './openai-rules.ts';
import { demand, demandKnownFields, pieces, randomId, type Exchange, type Protocol, type Turn } from './protocol.ts';

interface ChatMessage {
  role: string;
  content?: string | { type: string }[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string } }[];
  reasoning_content?: string;
}

interface ChatBody {
  messages: ChatMessage[];
  tools?: { function: { name: string } }[];
  tool_choice?: unknown;
  parallel_tool_calls?: boolean;
  temperature?: number;
  top_p?: number;
  logprobs?: boolean;
  max_tokens?: number;
  stop?: string[];
  reasoning_effort?: string;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

const FINISH = {
  stop: 'stop',
  'tool-calls': 'tool_calls',
  length: 'length',
  refusal: 'content_filter',
  other: 'other',
};

function checkCallId(model: string, id: string): void {
  if (/stral/.test(model)) demand(/^[a-zA-Z0-9]{9}$/.test(id), `Tool call id ${id} must be 9 letters or digits.`);
  demand(id.length <= 40, `Invalid tool call id: string too long. Expected at most 40 characters, got ${id.length}.`);
}

function checkMessages(model: string, messages: ChatMessage[]): void {
  const lastUser = messages.findLastIndex(({ role }) => role === 'user');
  const open = new Set<string>();
  for (const [index, message] of messages.entries()) {
    demandKnownFields(message, 'role content name refusal tool_calls tool_call_id reasoning_content');
    for (const part of Array.isArray(message.content) ? message.content : []) {
      demandKnownFields(part, `type text image_url file ${model.includes('claude') ? 'cache_control' : ''}`);
      demand(part.type === 'text' || message.role === 'user', 'Image URLs are only allowed in user messages.');
    }
    if (message.role === 'tool') {
      demand(open.delete(message.tool_call_id ?? ''), "A 'tool' message must answer a preceding 'tool_calls'.");
      continue;
    }
    demand(open.size === 0, "A message with 'tool_calls' must be followed by a tool message for each call.");
    demand(message.tool_calls?.length !== 0, "Invalid 'tool_calls': empty array.");
    for (const call of message.tool_calls ?? []) {
      demandKnownFields(call, 'id type function extra_content');
      checkCallId(model, call.id);
      checkToolName(call.function.name);
      open.add(call.id);
      if (model.startsWith('deepseek') && index > lastUser)
        demand(message.reasoning_content, 'The `reasoning_content` in the thinking mode must be passed back.');
    }
  }
  demand(open.size === 0, "A message with 'tool_calls' must be followed by a tool message for each call.");
}

function wireUsage(usage: Usage): object {
  return {
    prompt_tokens: promptTokens(usage),
    completion_tokens: completionTokens(usage),
    total_tokens: promptTokens(usage) + completionTokens(usage),
    prompt_tokens_details: { cached_tokens: usage.cachedInput, cache_write_tokens: usage.cacheWrite },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  };
}

function envelope(object: string, { model }: Exchange<ChatBody>): object {
  return { id: randomId('chatcmpl-'), object, created: Math.floor(Date.now() / 1000), model };
}

function finishOf(turn: Turn): string {
  return turn.refusal ? 'stop' : FINISH[turn.finishReason];
}

export const chat: Protocol<ChatBody> = {
  namesEvents: false,
  lastLine: 'data: [DONE]\n\n',
  error: openaiError,

  check({ model, body }) {
    const { temperature, top_p, logprobs, reasoning_effort: effort, tools } = body;
    demand(body.messages?.length, "Invalid 'messages': expected a list that is not empty.");
    checkMessages(model, body.messages);
    checkSampling(model, effort, { temperature, top_p, logprobs });
    demand(tools?.length !== 0, "Invalid 'tools': empty array.");
    demand(tools ?? (body.tool_choice ?? body.parallel_tool_calls) === undefined, "Tool options need 'tools'.");
    demand(body.stream || !body.stream_options, "'stream_options' is only allowed when 'stream' is enabled.");
    for (const tool of tools ?? []) {
      demandKnownFields(tool, 'type function');
      checkToolName(tool.function.name);
    }
    if (!isReasoningModel(model)) return;
    demand(!body.max_tokens, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    demand(!body.stop, "Unsupported parameter: 'stop' is not supported with this model.");
    demand(!tools || !model.startsWith('gpt-6') || effort === 'none', 'Function tools need /v1/responses here.');
  },

  whole(turn, exchange) {
    const calls = turn.toolCalls.map(({ id = randomId('call_'), ...call }) => ({
      id,
      type: 'function',
      function: call,
    }));
    const message = {
      role: 'assistant',
      content: turn.text === '' && (calls.length > 0 || turn.refusal) ? null : turn.text,
      refusal: turn.refusal ?? null,
      reasoning_content: turn.thinking,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    const content = exchange.body.logprobs && turn.logprobs?.map((logprob) => ({ token: '', logprob }));
    return {
      ...envelope('chat.completion', exchange),
      choices: [{ index: 0, message, logprobs: content ? { content } : null, finish_reason: finishOf(turn) }],
      usage: turn.usage && wireUsage(turn.usage),
    };
  },

  events(turn, exchange) {
    const head = envelope('chat.completion.chunk', exchange);
    const deltas = [
      { role: 'assistant', content: '' },
      ...pieces(turn.thinking ?? '').map((reasoning_content) => ({ reasoning_content })),
      ...pieces(turn.refusal ?? '').map((refusal) => ({ refusal })),
      ...pieces(turn.text).map((content) => ({ content })),
      ...turn.toolCalls.flatMap(({ id = randomId('call_'), name, arguments: text }, index) => [
        { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
        ...pieces(text).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    const usage = exchange.body.stream_options?.include_usage && turn.usage;
    return [
      ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
      { ...head, choices: [{ index: 0, delta: {}, finish_reason: finishOf(turn) }] },
      ...(usage ? [{ ...head, choices: [], usage: wireUsage(usage) }] : []),
    ];
  },
};
