import { anthropic } from '@daa/providers/anthropic';
import { google } from '@daa/providers/google';
import { openai, openaiCompatible } from '@daa/providers/openai';
import { describe, expect, test } from 'vitest';
import { agentOf, EVERY_CLIENT, forecaster } from './agents.ts';
import { CHEAP, DEAR, pool, serve, vendor } from './harness.ts';

const at = (server, name, price = CHEAP) => ({ name, baseUrl: server.url, apiKey: 'vendor-key', price });

function fourVendors(server) {
  return {
    premium: anthropic('claude-opus-5-5', at(server, 'claude', DEAR)),
    economy: [
      google('gemini-3.5-flash-lite', at(server, 'gemini')),
      openai('gpt-6-luna', { ...at(server, 'gpt'), api: 'responses' }),
      openaiCompatible('deepseek-reasoner', at(server, 'deepseek')),
    ],
  };
}

const thinker = (call) => ({ ...forecaster(call), thinking: `secret thoughts of ${call.model}` });
const sentBy = (call) => JSON.stringify(call.body);

describe.each(EVERY_CLIENT)('the official client for $protocol, stream: $stream', (client) => {
  test('completes an arbitrated conversation with parallel tool calls', async () => {
    const server = await vendor(forecaster);
    const { premium, economy } = fourVendors(server);
    const agent = agentOf(await serve({ premium, economy: economy.slice(0, 2) }), client);
    agent.say('What is the weather?');
    const first = await agent.act();
    expect(first.calls.map(({ city }) => city)).toEqual(['Oslo', 'Zürich']);
    expect(first.calls[0].id).not.toBe(first.calls[1].id);
    expect(await agent.act()).toMatchObject({ wantsTools: true, calls: [{ city: 'Lima' }] });
    expect(await agent.act()).toEqual({ text: 'Sunny', calls: [], wantsTools: false, outputTokens: 7 });
    agent.say('How many cities?');
    expect((await agent.act()).text).toBe('3');
    expect(server.calls.map(({ status }) => status)).toEqual(server.calls.map(() => 200));
  });

  test.each([
    ['claude', 'secret thoughts of claude'],
    ['gemini', 'thoughtSignature'],
    ['gpt', 'encrypted_content":'],
    ['deepseek', 'secret thoughts of deepseek'],
  ])('gets the reasoning of %s back to it, though the client strips it', async (model, mark) => {
    // Short ids, which only the gateway can tell apart.
    const server = await vendor((call) => {
      const reply = thinker(call);
      return { ...reply, toolCalls: reply.toolCalls?.map((toolCall, index) => ({ ...toolCall, id: `call_${index}` })) };
    });
    const agent = agentOf(await serve(fourVendors(server)), { ...client, strip: true });
    agent.say('What is the weather?');
    await agent.act(model);
    await agent.act(model);
    expect((await agent.act(model)).text).toBe('Sunny');
    expect(server.calls.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(sentBy(server.calls[2]).split(mark).length - 1).toBeGreaterThanOrEqual(2);
    expect(sentBy(server.calls[2])).not.toContain('skip_thought_signature_validator');
  });

  test('moves between vendors, and none sees the reasoning of another', async () => {
    const server = await vendor(thinker);
    const agent = agentOf(await serve(fourVendors(server)), client);
    agent.say('What is the weather?');
    for (const model of ['deepseek', 'gpt', 'claude']) await agent.act(model);
    agent.say('How many cities?');
    expect((await agent.act('gemini')).text).toBe('3');
    expect(server.calls.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    for (const call of server.calls) expect(sentBy(call)).not.toContain('secret thoughts');
  });
});

describe('reasoning that a client hands back', () => {
  test.each([
    ['messages', (settings) => anthropic('claude-opus-5-5', settings), 'secret thoughts'],
    ['responses', (settings) => openai('gpt-6-luna', { ...settings, api: 'responses' }), 'encrypted_content":'],
    ['chat', (settings) => google('gemini-3.5-flash-lite', settings), /thoughtSignature":"(?!skip)/],
  ])('never reaches the same model on another server (%s)', async (protocol, model, mark) => {
    const [origin, other] = [await vendor(thinker), await vendor(thinker)];
    const served = await serve({ premium: model(at(other, 'other', DEAR)), economy: [model(at(origin, 'origin'))] });
    const agent = agentOf(served, { protocol });
    agent.say('What is the weather?');
    for (const name of ['origin', 'other', 'origin']) await agent.act(name);
    expect([...origin.calls, ...other.calls].map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(sentBy(other.calls[0])).not.toMatch(mark);
    expect(sentBy(origin.calls[1])).toMatch(mark);
  });

  test('goes to the premium model alone after a restart', async () => {
    const server = await vendor((call) => ({ text: call.model, thinking: 'secret thoughts' }));
    const start = () =>
      serve({
        premium: anthropic('claude-opus-5-5', at(server, 'big', DEAR)),
        economy: ['claude-haiku-5-5', 'claude-haiku-4-5'].map((id) => anthropic(id, at(server, id))),
      });
    const messages = [{ role: 'user', content: 'Who are you?' }];
    const { content } = await (await start()).anthropic.messages.create({ model: 'big', max_tokens: 99, messages });
    expect(content.map(({ type }) => type)).toEqual(['thinking', 'text']);
    messages.push({ role: 'assistant', content }, { role: 'user', content: 'And now?' });
    await (await start()).anthropic.messages.create({ model: 'daa', max_tokens: 99, messages });
    expect(server.calls.length).toBeGreaterThan(2);
    expect(server.calls.filter((call) => sentBy(call).includes('secret thoughts')).map(({ model }) => model)).toEqual([
      'claude-opus-5-5',
    ]);
  });

  test('is left out when the vendor rejects it after an edit of the history', async () => {
    const rejection = { status: 400, error: 'messages.1.content.0: Invalid `signature` in `thinking` block' };
    const server = await vendor((call) =>
      /Be long.*secret|secret.*Be long/.test(sentBy(call)) ? rejection : { text: 'Hi', thinking: 'secret' },
    );
    const { ask } = await serve({ premium: anthropic('claude-opus-5-5', at(server, 'big')) });
    const messages = ['Hello', 'Hi', 'More'].map((content, index) => ({
      role: index % 2 ? 'assistant' : 'user',
      content,
    }));
    await ask('Hello', { protocol: 'messages', system: 'Be brief.' });
    expect((await ask('', { protocol: 'messages', system: 'Be long.', messages })).status).toBe(200);
    expect(server.calls.map(({ status }) => status)).toEqual([200, 400, 200]);
  });
});

test('tool call ids are mapped to what each vendor accepts', async () => {
  const server = await vendor(() => 'Done');
  const { ask } = await serve({
    premium: openaiCompatible('mistral-large', at(server, 'mistral')),
    economy: [openai('gpt-4o-mini', at(server, 'gpt'))],
  });
  const id = `call_${'x'.repeat(38)}`;
  const messages = [
    { role: 'user', content: 'Go' },
    { role: 'assistant', tool_calls: [{ id, type: 'function', function: { name: 'go', arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: 'Gone' },
  ];
  for (const model of ['mistral', 'gpt']) expect((await ask('', { model, messages })).status).toBe(200);
  for (const { body } of server.calls)
    expect(body.messages[2]).toMatchObject({ tool_call_id: body.messages[1].tool_calls[0].id, content: 'Gone' });
});

test.each([false, true])('free-text and namespaced tools work with any vendor, stream: %s', async (stream) => {
  const patch = '*** Begin Patch\n"quoted"';
  const toolCalls = [
    { name: 'apply_patch', arguments: { input: patch } },
    { name: 'files__read', arguments: { path: 'a' } },
  ];
  const server = await vendor(() => (server.calls.length === 1 ? { toolCalls } : 'Done'));
  const { openai: client } = await serve(fourVendors(server));
  const tools = [
    { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: PATCH' } },
    {
      type: 'namespace',
      name: 'files',
      description: 'Files.',
      tools: [{ type: 'function', name: 'read', parameters: { type: 'object' } }],
    },
  ];
  const send = (input) => {
    const body = { model: 'claude', tools, input };
    return stream ? client.responses.stream(body).finalResponse() : client.responses.create(body);
  };
  const question = { role: 'user', content: 'Fix it.' };
  const { output } = await send([question]);
  expect(output).toMatchObject([
    { type: 'custom_tool_call', name: 'apply_patch', input: patch },
    { type: 'function_call', namespace: 'files', name: 'read', arguments: '{"path":"a"}' },
  ]);
  await send([
    question,
    ...output,
    ...output.map(({ type, call_id }) => ({ type: `${type}_output`, call_id, output: 'OK' })),
  ]);
  expect(sentBy(server.calls[0])).toContain('start: PATCH');
  const [, calls, results] = server.calls[1].body.messages;
  expect(calls.content.map(({ name, input }) => ({ name, arguments: input }))).toEqual(toolCalls);
  expect(results.content.map(({ is_error }) => Boolean(is_error))).toEqual([false, false]);
});

describe('stored responses', () => {
  test.each([false, true])('previous_response_id carries on with any model, stream: %s', async (stream) => {
    const server = await vendor(thinker);
    const { openai: client } = await serve(fourVendors(server));
    const send = (body) => (stream ? client.responses.stream(body).finalResponse() : client.responses.create(body));
    const tools = [{ type: 'function', name: 'weather', parameters: { type: 'object' } }];
    let response = await send({ model: 'gpt', tools, instructions: 'First only.', input: 'What is the weather?' });
    for (const model of ['gpt', 'claude']) {
      const input = response.output
        .filter(({ type }) => type === 'function_call')
        .map((call) => ({
          type: 'function_call_output',
          call_id: call.call_id,
          output: `Sunny in ${JSON.parse(call.arguments).city}`,
        }));
      response = await send({ model, tools, input, previous_response_id: response.id });
    }
    expect(response.output_text).toBe('Sunny');
    expect(sentBy(server.calls[1])).toContain('encrypted_content":');
    expect(sentBy(server.calls[2])).toContain('What is the weather?');
    expect(sentBy(server.calls[2])).not.toContain('First only.');
  });

  test('an item reference stands for the item', async () => {
    const models = pool('Paris');
    const { openai: client } = await serve(models);
    const { output } = await client.responses.create({ model: 'big', input: 'Capital of France?' });
    await client.responses.create({
      model: 'big',
      input: [
        { type: 'item_reference', id: output[0].id },
        { role: 'user', content: 'Sure?' },
      ],
    });
    expect(models.premium.requests[1].messages[0]).toEqual({
      role: 'assistant',
      content: [{ type: 'text', text: 'Paris' }],
    });
  });

  test('one that was not stored, or has been pushed out, is refused by name', async () => {
    const { openai: client } = await serve({ ...pool(), gateway: { memoryBytes: 20_000 } });
    const unstored = await client.responses.create({ model: 'big', input: 'Hi', store: false });
    const oldest = await client.responses.create({ model: 'big', input: 'Hi' });
    for (let count = 0; count < 6; count++) await client.responses.create({ model: 'big', input: 'Hi' });
    for (const { id } of [unstored, oldest]) {
      await expect(
        client.responses.create({ model: 'big', input: 'More', previous_response_id: id }),
      ).rejects.toMatchObject({
        status: 400,
        param: 'previous_response_id',
      });
    }
  });
});
