// What DAA does not translate reaches the models of the client's own API, and comes back from them.
import { anthropic } from '@daa/providers/anthropic';
import { GoogleGenAI } from '@google/genai';
import { describe, expect, test } from 'vitest';
import { eventsOf, PROTOCOLS, serve, vendor } from './harness.ts';
import { ANSWERS, poolOf, wired } from './wire.ts';

const user = (...content) => [{ role: 'user', content }];
const usd = (response) => Number(response.headers.get('x-daa-cost-usd'));
const search = { type: 'web_search_20250305', name: 'web_search', max_uses: 2 };
const environment = { A: 'key-of-client-a-0123', B: 'key-of-client-b-0123' };
const as = (name) => ({ authorization: `Bearer ${environment[name]}` });
const keyed = (budgetUsd = undefined) => ({
  environment,
  gateway: { keys: { a: { env: 'A', budgetUsd }, b: { env: 'B' } } },
});

test.each([
  ['chat', 'gpt', { logit_bias: { 50256: -100 } }],
  ['chat', 'gpt', { guided_choice: ['41', '42'] }],
  ['chat', 'gpt', { tools: [{ type: 'custom', custom: { name: 'run' } }] }],
  ['chat', 'gpt', { messages: user({ type: 'input_audio', input_audio: { data: 'AAAA', format: 'wav' } }) }],
  ['chat', 'gpt', { messages: [{ role: 'function', name: 'run', content: 'done' }] }],
  ['responses', 'sol', { tools: [{ type: 'code_interpreter', container: { type: 'auto' } }] }],
  ['responses', 'sol', { input: user({ type: 'input_file', file_url: 'https://example.com/a.pdf' }) }],
  [
    'responses',
    'sol',
    {
      input: [
        { type: 'shell_call', call_id: 'c' },
        { type: 'shell_call_output', call_id: 'c' },
      ],
    },
  ],
  ['messages', 'claude', { tools: [search] }],
  ['messages', 'claude', { inference_geo: 'us' }],
  ['messages', 'claude', { messages: user({ type: 'search_result', source: 's', content: [] }) }],
])('%s sends only %s what it does not know: %j', async (protocol, premium, fields) => {
  const { ask, sent } = await wired({ config: poolOf(premium, 'gemini', protocol === 'messages' ? 'qwen' : 'haiku') });
  expect((await ask('Hi', { protocol, ...fields })).status).toBe(200);
  expect(sent).toMatchObject([{ body: fields }]);
  const refusal = await ask('Hi', { protocol, ...fields, model: 'gemini' });
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining('needs a model that speaks')]);
});

test('feature headers go to models of the same protocol, and credentials to none', async () => {
  const { ask, sent } = await wired({ config: poolOf('claude', 'gpt') });
  const secrets = [
    'authorization',
    'x-api-key',
    'cookie',
    'anthropic-workspace-id',
    'openai-organization',
    'openai-project',
  ];
  const headers = {
    ...Object.fromEntries(secrets.map((name) => [name, 'private'])),
    'anthropic-new': 'on',
    'openai-beta': 'on',
  };
  for (const protocol of ['messages', 'chat'])
    for (const model of ['claude', 'gpt']) await ask('Hi', { protocol, model, headers, api_key: 'private' });
  expect(sent.map((call) => Object.keys(call.headers).filter((name) => call.headers[name] === 'on'))).toEqual([
    ['anthropic-new'],
    [],
    [],
    ['openai-beta'],
  ]);
  expect(JSON.stringify(sent)).not.toContain('private');
});

test('an MCP server that the vendor calls is given to one model alone', async () => {
  const { ask, sent } = await wired({ config: poolOf('claude', 'haiku') });
  await ask('Hi', { protocol: 'messages', mcp_servers: [{ type: 'url', name: 'mail', url: 'https://example.com' }] });
  expect(sent.map(({ body }) => body.model)).toEqual(['claude-opus-5-5']);
});

test.each([false, true])('every choice comes back, with its log-probabilities, stream: %s', async (stream) => {
  const choices = ['41', '42'].map((content, index) => ({
    index,
    logprobs: { content: [{ token: content, logprob: -1 }] },
    finish_reason: 'stop',
  }));
  const whole = choices.map((choice, index) => ({
    ...choice,
    message: { role: 'assistant', content: `4${index + 1}` },
  }));
  const events = [
    ...whole.map(({ message, ...choice }) => ({ choices: [{ ...choice, delta: message }] })),
    { ...ANSWERS.chat, choices: [] },
  ];
  const upstream = [stream ? { events } : { body: { ...ANSWERS.chat, choices: whole } }];
  const { chat } = (await wired({ config: poolOf('gpt'), upstream })).openai;
  const request = { model: 'daa', messages: user({ type: 'text', text: 'Hi' }), n: 2, logprobs: true };
  const reply = await (stream
    ? chat.completions.stream(request).finalChatCompletion()
    : chat.completions.create(request));
  expect(reply.choices).toMatchObject(whole);
});

describe("a search by Claude's own tool", () => {
  const content = [
    { type: 'thinking', thinking: 'Hm.', signature: 'signed' },
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'six sevens' } },
    { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [{ encrypted_content: 'page' }] },
    { type: 'text', text: 'It is ' },
    { type: 'text', text: '42', citations: [{ type: 'web_search_result_location', url: 'https://example.com' }] },
  ];
  const usage = { input_tokens: 1000, output_tokens: 100, server_tool_use: { web_search_requests: 2 } };
  const events = [
    { type: 'message_start', message: { usage } },
    ...content.flatMap((content_block, index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: 'pause_turn' }, usage },
  ];
  const upstream = [
    { ifRequestMatches: '"stream":true', events },
    { body: { content, stop_reason: 'pause_turn', usage } },
  ];
  const request = { model: 'claude', max_tokens: 100, tools: [search], messages: user({ type: 'text', text: 'Hi' }) };

  test.each([false, true])(
    'comes back whole, and goes on to another Claude without the thinking, stream: %s',
    async (stream) => {
      const { anthropic: client, sent } = await wired({ config: poolOf('claude', 'haiku'), upstream });
      const reply = await (stream ? client.messages.stream(request).finalMessage() : client.messages.create(request));
      expect(reply).toMatchObject({ content, stop_reason: 'pause_turn', usage });
      const messages = [...request.messages, { role: 'assistant', content: reply.content }];
      for (const model of ['claude', 'haiku']) await client.messages.create({ ...request, model, messages });
      expect(sent.slice(1).map(({ body }) => body.messages[1].content)).toEqual([content, content.slice(1)]);
    },
  );

  test('is charged its fee', async () => {
    const { post } = await wired({ config: poolOf('claude'), upstream });
    expect(usd(await post('/v1/messages', request))).toBeCloseTo(0.004 + 0.002 + 2 * 0.01, 9);
  });
});

test("an action that only OpenAI's client can read is never taken on cheap models' word", async () => {
  const call = { type: 'apply_patch_call', id: 'apc_1', call_id: 'c', operation: { path: 'a' } };
  const upstream = [{ body: { ...ANSWERS.responses, output: [...ANSWERS.responses.output, call] } }];
  const config = poolOf('sol', 'luna');
  config.models.twin = config.models.luna;
  const { ask } = await wired({ config, upstream });
  const reply = await (await ask('Hi', { protocol: 'responses', tools: [{ type: 'apply_patch' }] })).json();
  expect(reply).toMatchObject({ model: 'sol', status: 'completed', output: [{ type: 'message' }, call] });
});

describe('what has a price of its own', () => {
  test('a faster tier multiplies the bill', async () => {
    const { ask } = await wired({ config: poolOf('claude') });
    const [plain, fast] = [
      await ask('Hi', { protocol: 'messages' }),
      await ask('Hi', { protocol: 'messages', speed: 'fast' }),
    ];
    expect(usd(fast) / usd(plain)).toBeCloseTo(6, 6);
  });

  test.each([
    ['chat', 'gpt', { n: 50, max_tokens: 500 }],
    ['messages', 'claude', { tools: [{ ...search, max_uses: 50 }] }],
    [
      'messages',
      'claude',
      { messages: user({ type: 'document', source: { type: 'url', url: 'https://example.com/a.pdf' } }) },
    ],
  ])('%s on %s is held for before the call: %j', async (protocol, premium, fields) => {
    const { ask, sent } = await wired({ config: poolOf(premium), ...keyed(0.2) });
    expect((await ask('Hi', { protocol, headers: as('A'), ...fields })).status).toBe(402);
    expect((await ask('Hi', { protocol, headers: as('A') })).status).toBe(200);
    expect(sent).toHaveLength(1);
  });
});

describe('what is stored at the vendor', () => {
  test.each([
    ['chat', { messages: user({ type: 'file', file: { file_id: 'file-1' } }) }],
    [
      'chat',
      {
        messages: user({
          type: 'image_url',
          image_url: { url: 'https://generativelanguage.googleapis.com/v1beta/files/a' },
        }),
      },
    ],
    ['chat', { messages: [{ role: 'assistant', audio: { id: 'audio_1' } }] }],
    ['responses', { conversation: { id: 'conv_1' } }],
    ['responses', { tools: [{ type: 'file_search', vector_store_ids: ['vs_1'] }] }],
    ['responses', { input: [{ type: 'code_interpreter_call', container_id: 'cntr_1' }] }],
    ['messages', { messages: user({ type: 'image', source: { type: 'file', file_id: 'file_1' } }) }],
  ])('is out of reach through %s: %j', async (protocol, fields) => {
    const { ask, sent } = await wired({ config: poolOf('luna', 'claude'), ...keyed() });
    expect([(await ask('Hi', { protocol, headers: as('A'), ...fields })).status, sent]).toEqual([403, []]);
  });

  test("is not confused with a call's id, or with a web address", async () => {
    const { ask } = await wired({ config: poolOf('sol'), ...keyed() });
    const file = { type: 'input_file', file_url: 'https://example.com/files/a.pdf' };
    const input = [{ type: 'shell_call', call_id: 'file_1' }, ...user(file)];
    expect((await ask('Hi', { protocol: 'responses', headers: as('A'), input })).status).toBe(200);
  });

  test('is open to the client that made it, and to no other', async () => {
    const upstream = [{ body: { ...ANSWERS.messages, container: { id: 'container_1' } } }];
    const { ask } = await wired({ config: poolOf('claude'), upstream, ...keyed() });
    const { container } = await (await ask('Hi', { protocol: 'messages', headers: as('A') })).json();
    const again = async (name) =>
      (await ask('Hi', { protocol: 'messages', headers: as(name), container: container.id })).status;
    expect([await again('A'), await again('B')]).toEqual([200, 403]);
  });
});

test("embeddings are behind the keys, and count in the key's budget", async () => {
  const upstream = [{ body: { data: [{ embedding: [1] }], usage: { prompt_tokens: 1_000_000 } } }];
  const { post, sent } = await wired({ config: poolOf('claude', 'luna'), upstream, ...keyed(0.1) });
  const embed = (headers) => post('/v1/embeddings', { model: 'text-embedding-ada-002', input: 'Hi' }, headers);
  const first = await embed(as('A'));
  expect([usd(first), (await first.json()).data]).toEqual([0.1, [{ embedding: [1] }]]);
  expect([(await embed({})).status, (await embed(as('A'))).status, sent.length]).toEqual([401, 402, 1]);
});

test.each([
  ['claude', '/v1/messages/count_tokens', PROTOCOLS.messages.body('Hi'), { input_tokens: 77 }],
  ['luna', '/v1/responses/input_tokens', PROTOCOLS.responses.body('Hi'), { input_tokens: 77 }],
  ['gemini', '/v1beta/models/daa:countTokens', { contents: { parts: { text: 'Hi' } } }, { totalTokens: 77 }],
])("%s's vendor counts tokens at %s", async (premium, path, body, count) => {
  const { post, sent } = await wired({ config: poolOf(premium), upstream: [{ body: count }] });
  expect(await (await post(path, { model: 'daa', ...body })).json()).toMatchObject(count);
  expect(sent).toMatchObject([{ path: path.replace('daa', 'gemini-3.8-flash') }]);
});

describe("Google's client", () => {
  const clientOf = ({ url }) => new GoogleGenAI({ apiKey: environment.A, httpOptions: { baseUrl: url } });
  const parameters = { type: 'OBJECT', properties: { city: { type: 'STRING' } } };
  const config = {
    systemInstruction: 'Be brief.',
    tools: [{ functionDeclarations: [{ name: 'weather', parameters }] }],
  };

  test('holds a conversation with tools with Claude', async () => {
    const call = { type: 'tool_use', id: 'toolu_1', name: 'weather', input: { city: 'Porto' } };
    const upstream = [{ unlessRequestMatches: 'tool_result', body: { ...ANSWERS.messages, content: [call] } }];
    const served = await wired({ config: poolOf('claude'), upstream, ...keyed() });
    const chat = clientOf(served).chats.create({ model: 'daa', config });
    expect((await chat.sendMessage({ message: 'Hi' })).functionCalls).toMatchObject([
      { name: 'weather', args: call.input },
    ]);
    const reply = await chat.sendMessage({
      message: { functionResponse: { name: 'weather', response: { output: 'Sunny' } } },
    });
    expect([reply.text, reply.usageMetadata.totalTokenCount]).toEqual(['42', 25]);
    expect(served.sent[1].body).toMatchObject({
      system: [{ text: 'Be brief.' }],
      tools: [{ input_schema: { properties: { city: { type: 'string' } } } }],
      messages: [{}, { content: [call] }, { content: [{ tool_use_id: 'toolu_1', content: [{ text: 'Sunny' }] }] }],
    });
  });

  test('streams, and hears of a stream that breaks off', async () => {
    const piece = (content, finish_reason = null) => ({ choices: [{ delta: { content }, finish_reason }] });
    const upstream = [
      { ifRequestMatches: 'Break', events: [piece('4')] },
      { events: [piece('4'), piece('2', 'stop')] },
    ];
    const { models } = clientOf(await wired({ config: poolOf('qwen'), upstream }));
    const read = async (contents) => Array.fromAsync(await models.generateContentStream({ model: 'daa', contents }));
    const chunks = await read('Hi');
    expect([chunks.map(({ text }) => text).join(''), chunks.at(-1).candidates[0].finishReason]).toEqual(['42', 'STOP']);
    await expect(read('Break')).rejects.toThrow(/Incomplete|ended before/);
  });

  test("is given Gemini's grounding, and is charged for it", async () => {
    const groundingMetadata = { webSearchQueries: ['six sevens'] };
    const chunk = { ...ANSWERS.Content, candidates: [{ ...ANSWERS.Content.candidates[0], groundingMetadata }] };
    const { post, sent } = await wired({ config: poolOf('gemini', 'qwen'), upstream: [{ events: [chunk] }] });
    const body = { contents: [{ role: 'user', parts: [{ text: 'Hi' }] }], tools: [{ googleSearch: {} }], newField: 1 };
    const [event] = await eventsOf(await post('/v1beta/models/daa:streamGenerateContent?alt=sse', body));
    expect(sent).toMatchObject([{ body }]);
    expect(event.candidates).toMatchObject(chunk.candidates);
    expect(event.daa.costUsd).toBeGreaterThan(0.035);
  });
});

test("thinking that the arbitrator disowns, as it does a review's, is not sent back", async () => {
  const server = await vendor(() => ({ text: '42', thinking: 'Hm.' }));
  const claude = anthropic('claude-opus-5-5', { baseUrl: server.url, apiKey: 'vendor-key' });
  const generate = async (...call) => ({ ...(await claude.generate(...call)), native: undefined });
  const { anthropic: client } = await serve({ premium: { ...claude, generate } });
  const request = { model: 'daa', max_tokens: 100, messages: [{ role: 'user', content: 'Hi' }] };
  const { content } = await client.messages.create(request);
  request.messages.push({ role: 'assistant', content }, { role: 'user', content: 'Sure?' });
  await client.messages.create(request);
  expect([content.length, server.calls[1].body.messages[1].content]).toEqual([2, [{ type: 'text', text: '42' }]]);
});
