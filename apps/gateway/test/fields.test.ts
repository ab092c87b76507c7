import { anthropic } from '@daa/providers/anthropic';
import { openai } from '@daa/providers/openai';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CHEAP, DEAR, pool, PROTOCOLS, serve, vendor } from './harness.ts';

const schema = { type: 'object', properties: { path: { type: 'string' } } };
const cached = { cache_control: { type: 'ephemeral' } };

async function twoVendors() {
  const server = await vendor(() => '{}');
  const at = { baseUrl: server.url, apiKey: 'vendor-key' };
  const served = await serve({
    premium: anthropic('claude-sonnet-4-6', { ...at, name: 'claude', price: DEAR }),
    economy: [
      openai('gpt-4o-mini', { ...at, name: 'chat', price: CHEAP, api: 'chat' }),
      openai('gpt-6-luna', { ...at, name: 'responses', price: CHEAP, api: 'responses' }),
    ],
  });
  /** What each model's vendor receives. */
  return async (path, body, headers = {}) => {
    const received = {};
    for (const model of ['claude', 'chat', 'responses']) {
      const response = await served.post(path, { ...body, model }, headers);
      expect(response.status, await response.text()).toBe(200);
      received[model] = server.calls.at(-1);
    }
    return received;
  };
}

describe('fields that only one API understands reach that API alone', () => {
  test('Messages, as a coding agent sends them', async () => {
    const own = {
      metadata: { user_id: 'user-7' },
      thinking: { type: 'enabled', budget_tokens: 2000 },
      context_management: { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] },
    };
    const body = {
      ...own,
      max_tokens: 8000,
      stream: true,
      system: [{ type: 'text', text: 'You write code.', ...cached }],
      tools: [{ name: 'read', description: 'Reads.', input_schema: schema, eager_input_streaming: true, ...cached }],
      messages: [
        { role: 'user', content: [{ type: 'text', text: 'Read it.' }] },
        {
          role: 'assistant',
          content: [
            { type: 'tool_use', id: 'toolu_1', name: 'read', input: { path: 'a' }, caller: { type: 'direct' } },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_use_id: 'toolu_1', content: 'No such file', is_error: true, ...cached },
          ],
        },
      ],
    };
    const headers = { 'anthropic-beta': 'context-management-2025-06-27, oauth-2025-04-20', 'x-api-key': 'client-key' };
    const { claude, chat, responses } = await (await twoVendors())('/v1/messages?beta=true', body, headers);
    expect(claude.body).toMatchObject({ ...own, system: body.system, tools: [cached] });
    expect(claude.body.messages[2].content[0]).toMatchObject({ is_error: true, ...cached });
    expect(claude.headers).toMatchObject({
      'anthropic-beta': 'context-management-2025-06-27',
    });
    expect(JSON.stringify(claude.headers).match(/\w+-key(?="[,}])/g)).toEqual(['vendor-key']);
    expect(JSON.stringify([chat.body, responses.body])).not.toMatch(/cache_control|user-7|thinking/);
  });

  test('Responses, as a coding agent sends them', async () => {
    const own = {
      prompt_cache_key: 'thread-7',
      reasoning: { effort: 'low', summary: 'auto' },
      text: { verbosity: 'low' },
    };
    const { claude, responses } = await (
      await twoVendors()
    )('/v1/responses', {
      ...own,
      instructions: 'You write code.',
      input: [
        { type: 'message', role: 'developer', content: [{ type: 'input_text', text: 'No network.' }] },
        { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Read it.' }] },
      ],
      tools: [{ type: 'function', name: 'read', strict: false, parameters: schema }],
      tool_choice: 'auto',
      parallel_tool_calls: false,
      store: false,
      stream: true,
      include: ['reasoning.encrypted_content'],
    });
    expect(responses.body).toMatchObject({
      ...own,
      parallel_tool_calls: false,
      include: ['reasoning.encrypted_content'],
    });
    expect(JSON.stringify(claude.body)).not.toMatch(/thread-7|verbosity/);
  });

  test('Chat Completions, as frameworks send them, with null for what is unset', async () => {
    const own = {
      user: 'user-7',
      metadata: { run: '1' },
      store: true,
      seed: 7,
      frequency_penalty: 0,
      presence_penalty: 0,
    };
    const { claude, chat } = await (
      await twoVendors()
    )('/v1/chat/completions', {
      ...own,
      n: 1,
      logprobs: false,
      logit_bias: {},
      audio: null,
      stop: null,
      tools: [],
      temperature: 0.5,
      max_tokens: 50,
      stream: true,
      stream_options: { include_usage: true },
      response_format: { type: 'json_schema', json_schema: { name: 'file', schema } },
      messages: [
        { role: 'user', content: [{ type: 'text', text: 'Hello', ...cached }], name: 'ann' },
        {
          role: 'assistant',
          content: 'Hi',
          refusal: null,
          annotations: [],
          audio: null,
          function_call: null,
          tool_calls: null,
        },
        { role: 'user', content: 'Again' },
        { role: 'assistant', content: [{ type: 'text', text: 'Hi', role: 'assistant', annotations: [] }] },
        { role: 'user', content: 'Name a file.' },
      ],
    });
    expect(chat.body).toMatchObject({ ...own, temperature: 0.5, response_format: { json_schema: { name: 'file' } } });
    expect(claude.body).toMatchObject({ max_tokens: 50, messages: [{ content: [cached] }, {}, {}, {}, {}] });
    expect(JSON.stringify(claude.body)).not.toMatch(/seed|penalty/);
  });
});

const user = (...content) => [{ role: 'user', content }];

test.each([
  ['chat', { messages: [] }, 'messages: is empty'],
  ['chat', { messages: undefined }, 'messages: is missing'],
  ['chat', { max_tokens: '9' }, 'max_tokens: expected number'],
  ['chat', { messages: user({ type: 'text' }) }, 'messages[0].content[0].text: is missing'],
  ['responses', { input: user({ type: 'input_image' }) }, 'input[0].content[0].image_url: is missing'],
  ['responses', { input: [] }, 'input: is empty'],
  ['messages', { max_tokens: undefined }, 'max_tokens: is missing'],
  ['messages', { tools: [{ name: 'read' }] }, 'tools[0].input_schema: is missing'],
])('%s refuses %j by name, and calls no model', async (protocol, fields, expected) => {
  const models = pool();
  const response = await (await serve(models)).ask('Hi', { protocol, model: 'big', ...fields });
  const body = await response.json();
  expect(response.status).toBe(400);
  expect(body.error).toMatchObject({ type: 'invalid_request_error', message: expect.stringContaining(expected) });
  expect(protocol === 'messages' ? body.type : body.error.param).toBe(
    protocol === 'messages' ? 'error' : expected.split(':')[0],
  );
  expect(models.premium.requests).toEqual([]);
});

test('a request with any value in any field gets an answer or a 4xx', async () => {
  const { ask, logs } = await serve(pool());
  const names =
    'model messages input system tools tool_choice stop stream text reasoning response_format metadata thinking output_config'.split(
      ' ',
    );
  const kinds =
    'text message function function_call function_call_output reasoning thinking tool_use tool_result item_reference'.split(
      ' ',
    );
  const { item } = fc.letrec((tie) => ({
    item: fc.record(
      {
        type: fc.constantFrom(...kinds),
        role: fc.constantFrom('user', 'assistant', 'tool', 'system'),
        content: fc.oneof({ maxDepth: 2 }, fc.string(), fc.array(tie('item'), { maxLength: 2 })),
      },
      { requiredKeys: [] },
    ),
  }));
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), item, fc.array(item, { maxLength: 2 }));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(PROTOCOLS)),
      fc.constantFrom(...names),
      value,
      async (protocol, name, given) => {
        const response = await ask('Hi', { protocol, [name]: given });
        expect(response.status, (await response.text()) + logs.join()).toBeLessThan(500);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('both official clients list the models, and any of their names is served', async () => {
  const {
    openai: first,
    anthropic: second,
    ask,
  } = await serve({ ...pool(), gateway: { aliases: { 'org/gpt-4o': 'daa' } } });
  for (const client of [first, second])
    expect((await client.models.list()).data.map(({ id }) => id)).toEqual([
      'daa',
      'big',
      'small',
      'tiny',
      'org/gpt-4o',
    ]);
  expect((await first.models.retrieve('org/gpt-4o')).id).toBe('org/gpt-4o');
  expect((await ask('Hi', { model: 'org/gpt-4o' })).headers.get('x-daa-mode')).toBe('untrained');
  await expect(second.models.retrieve('constructor')).rejects.toMatchObject({ status: 404, error: { type: 'error' } });
  expect(await (await ask('Hi', { model: 'huge' })).json()).toMatchObject({
    error: { code: 'model_not_found', message: expect.stringContaining('daa, big') },
  });
});

test('counting tokens estimates, and calls no model', async () => {
  const models = pool();
  const { anthropic: client } = await serve(models);
  const { input_tokens } = await client.messages.countTokens({
    model: 'daa',
    messages: [{ role: 'user', content: 'word'.repeat(1000) }],
  });
  expect(input_tokens / 1000).toBeCloseTo(1, 1);
  expect(models.premium.requests).toEqual([]);
});
