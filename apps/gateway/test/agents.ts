// One small agent, written for each protocol on its official client. `strip` drops all but text and tool calls.
const parameters = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const weather = { name: 'weather', description: 'The weather in a city.', parameters };

function chatAgent({ openai }, { stream, strip }) {
  const messages = [{ role: 'system', content: 'Be brief.' }];
  return {
    say: (content) => messages.push({ role: 'user', content }),
    give: (results) =>
      messages.push(...results.map(({ id, content }) => ({ role: 'tool', tool_call_id: id, content }))),
    async turn(model) {
      const body = { model, messages, tools: [{ type: 'function', function: weather }] };
      const { choices, usage } = await (stream
        ? openai.chat.completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion()
        : openai.chat.completions.create(body));
      const { message, finish_reason: finish } = choices[0];
      messages.push(strip ? { role: 'assistant', content: message.content, tool_calls: message.tool_calls } : message);
      const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...JSON.parse(call.arguments) }));
      return {
        text: message.content ?? '',
        calls,
        wantsTools: finish === 'tool_calls',
        outputTokens: usage.completion_tokens,
      };
    },
  };
}

function responsesAgent({ openai }, { stream, strip }) {
  const input = [];
  return {
    say: (content) => input.push({ role: 'user', content }),
    give: (results) =>
      input.push(...results.map(({ id, content }) => ({ type: 'function_call_output', call_id: id, output: content }))),
    async turn(model) {
      const body = { model, instructions: 'Be brief.', input, store: false, tools: [{ type: 'function', ...weather }] };
      const { output, usage } = await (stream
        ? openai.responses.stream(body).finalResponse()
        : openai.responses.create(body));
      input.push(...output.filter(({ type }) => !strip || type !== 'reasoning'));
      const calls = output
        .filter(({ type }) => type === 'function_call')
        .map((call) => ({ id: call.call_id, ...JSON.parse(call.arguments) }));
      const text = output
        .flatMap((item) => (item.type === 'message' ? item.content.map((part) => part.text) : []))
        .join('');
      return { text, calls, wantsTools: calls.length > 0, outputTokens: usage.output_tokens };
    },
  };
}

function messagesAgent({ anthropic }, { stream, strip }) {
  const messages = [];
  const tools = [{ name: weather.name, description: weather.description, input_schema: parameters }];
  return {
    say: (content) => messages.push({ role: 'user', content }),
    give: (results) =>
      messages.push({
        role: 'user',
        content: results.map(({ id, content }) => ({ type: 'tool_result', tool_use_id: id, content })),
      }),
    async turn(model) {
      const body = { model, system: 'Be brief.', max_tokens: 500, messages, tools };
      const { content, stop_reason, usage } = await (stream
        ? anthropic.messages.stream(body).finalMessage()
        : anthropic.messages.create(body));
      messages.push({ role: 'assistant', content: content.filter(({ type }) => !strip || type !== 'thinking') });
      const calls = content.filter(({ type }) => type === 'tool_use').map(({ id, input }) => ({ id, ...input }));
      const text = content.map((block) => block.text ?? '').join('');
      return { text, calls, wantsTools: stop_reason === 'tool_use', outputTokens: usage.output_tokens };
    },
  };
}

const AGENTS = { chat: chatAgent, responses: responsesAgent, messages: messagesAgent };

export const EVERY_CLIENT = Object.keys(AGENTS).flatMap((protocol) =>
  [false, true].map((stream) => ({ protocol, stream })),
);

export function agentOf(served, { protocol, ...habits }) {
  const agent = AGENTS[protocol](served, habits);
  return {
    ...agent,
    /** Takes a turn, and runs the tools that it calls. */
    async act(model = 'daa') {
      const turn = await agent.turn(model);
      if (turn.wantsTools) agent.give(turn.calls.map(({ id, city }) => ({ id, content: `Sunny in ${city}` })));
      return turn;
    },
  };
}

/** A vendor's script: it asks for the weather in two cities, then in a third, and then answers. */
export function forecaster({ body }) {
  const seen = JSON.stringify(body);
  const ask = (...cities) => ({ toolCalls: cities.map((city) => ({ name: 'weather', arguments: { city } })) });
  if (!seen.includes('Sunny in Oslo') || !seen.includes('Sunny in Zürich')) return ask('Oslo', 'Zürich');
  if (!seen.includes('Sunny in Lima')) return ask('Lima');
  return { text: seen.includes('How many cities?') ? '3' : 'Sunny', usage: { input: 90, output: 7 } };
}
