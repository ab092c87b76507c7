import { createEncoder } from '@daa/core';
import { anthropic } from '@daa/providers/anthropic';
import { openaiCompatible } from '@daa/providers/openai';
import { usageOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { describe, expect, test } from 'vitest';
import { CHEAP, DEAR, pool, PROTOCOLS, serve, vendor } from './harness.ts';

const chosen = (response) => response.headers.get('x-daa-model');
const amount = (response, name) => Number(response.headers.get(`x-daa-${name}-usd`));
const turns = (...texts) => texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));

function limitedPool(capabilities, reply = '42') {
  return {
    ...pool(),
    economy: ['small', 'tiny'].map((name) => scriptedModel(name, reply, { price: CHEAP, capabilities })),
  };
}

/** A policy that asks the small model, and keeps what it was shown. */
function encodingPolicy(encoder, states = []) {
  const decide = (state) => {
    states.push(state);
    return {
      action: state.candidates.length ? { strategy: 'accept', candidate: 0 } : { strategy: 'single', model: 'small' },
      reason: 'fixed',
    };
  };
  return { name: 'watching', pins: { encoder: encoder.id }, decide };
}

describe('routing', () => {
  test.each(Object.keys(PROTOCOLS))('is the same on %s: cheap on agreement, premium on dissent', async (protocol) => {
    const guess = (answer) => (request) => (request.messages[0].content === 'Hard?' ? answer : '4');
    const { ask } = await serve(pool('7', guess('1'), guess('2')));
    expect(chosen(await ask('Easy?', { protocol }))).toMatch(/small|tiny/);
    expect(chosen(await ask('Hard?', { protocol }))).toBe('big');
  });

  test('is decided at each step, not pinned by the first', async () => {
    const guess = (answer) => (request) => (request.messages.at(-1).content === 'Hard?' ? answer : '4');
    const { ask } = await serve(pool('7', guess('1'), guess('2')));
    const picks = [];
    for (const history of [['Start?'], ['Start?', '4', 'Hard?'], ['Start?', '4', 'Hard?', '7', 'Easy?']])
      picks.push(chosen(await ask('', { messages: turns(...history) })) === 'big');
    expect(picks).toEqual([false, true, false]);
  });

  test('stays with a warm premium cache when probing would cost more', async () => {
    const price = { input: 3, cachedInput: 0.1, output: 15 };
    const models = {
      ...pool(),
      premium: scriptedModel('big', { text: '42', usage: usageOf({ input: 100_000, output: 5 }) }, { price }),
    };
    const { ask } = await serve(models);
    const history = 'word'.repeat(100_000);
    await ask(history, { model: 'big' });
    expect(chosen(await ask('', { messages: turns(history, '42', 'Easy?') }))).toBe('big');
    expect(models.economy[0].requests).toEqual([]);
    expect(chosen(await ask(`Cold ${history}`))).not.toBe('big');
  });

  test('reads the task apart from a long system prompt and many tools', async () => {
    const [encoder, states] = [createEncoder(), []];
    const { ask } = await serve({ ...pool(), encoder, policy: encodingPolicy(encoder, states) });
    const tools = Array.from({ length: 21 }, (_, index) => ({
      name: `tool${index}`,
      input_schema: { type: 'object' },
    }));
    for (const task of ['What time is it?', 'Design a sharded, replicated queue, and prove that it keeps order.'])
      await ask(task, { protocol: 'messages', system: 'Follow the rules. '.repeat(1300), tools });
    expect(states[0].trace.task).toBe('What time is it?');
    expect(states[0].encoding.embedding).not.toEqual(states.at(-1).encoding.embedding);
  });

  test('goes to premium when the encoder fails, with the whole message', async () => {
    const encoder = { ...createEncoder(), encode: () => Promise.reject(new Error('too long')) };
    const models = pool();
    const { ask } = await serve({ ...models, encoder, policy: encodingPolicy(encoder) });
    expect(chosen(await ask('word'.repeat(24_000)))).toBe('big');
    expect(models.premium.requests[0].messages[0].content).toHaveLength(96_000);
  });

  test('escalates a run that repeats a failing call, though the cheap models agree', async () => {
    const { ask, metric } = await serve(
      pool('Fix the Makefile', { toolCalls: [{ id: 'next', name: 'sh', arguments: { run: 'make build' } }] }),
    );
    const failures = ['a', 'b', 'c'].flatMap((id) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'sh', input: { run: 'make build' } }] },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: id, content: 'make: *** Error 1', is_error: true }],
      },
    ]);
    const tools = [{ name: 'sh', input_schema: { type: 'object' } }];
    expect(chosen(await ask('', { protocol: 'messages', tools, messages: [...turns('Build it.'), ...failures] }))).toBe(
      'big',
    );
    expect(await metric('daa_decisions_total{strategy="single",reason="repeated-failure"}')).toBe(1);
  });

  test('leaves out a model whose window the history would overflow', async () => {
    const models = limitedPool({ contextTokens: 16_000 });
    const { ask } = await serve(models);
    expect(chosen(await ask('', { messages: turns('word'.repeat(17_000), 'Yes', 'ok continue') }))).toBe('big');
    expect(models.economy[0].requests).toEqual([]);
  });

  test('clamps the output limit to each model, and escalates a truncated answer', async () => {
    const models = limitedPool({ maxOutputTokens: 8192 }, { text: '42', finishReason: 'length' });
    expect(chosen(await (await serve(models)).ask('Hi', { max_tokens: 32_000 }))).toBe('big');
    expect([models.economy[0], models.premium].map(({ requests }) => requests[0].maxOutputTokens)).toEqual([
      8192, 32_000,
    ]);
  });

  const url = 'data:image/png;base64,AAAA';
  test.each([
    ['chat', [{ type: 'image_url', image_url: { url } }]],
    ['responses', [{ role: 'user', content: [{ type: 'input_image', image_url: url }] }]],
    ['messages', [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }]],
  ])('sends an image in %s only to a model that reads images', async (protocol, content) => {
    const models = limitedPool({ images: false });
    expect(chosen(await (await serve(models)).ask(content, { protocol }))).toBe('big');
    expect(models.premium.requests[0].messages[0].content).toEqual([{ type: 'image_url', image_url: { url } }]);
  });

  test('needs no key and no log-probabilities, and takes any model names', async () => {
    const server = await vendor(({ body }) =>
      body.logprobs ? { status: 400, error: 'logprobs is not supported' } : '42',
    );
    const model = (name, price) => openaiCompatible(name, { baseUrl: server.url, price });
    const { ask } = await serve({
      premium: model('big', DEAR),
      economy: [model('模型 a', CHEAP), model('模型 b', CHEAP)],
    });
    expect(decodeURI(chosen(await ask('Hi')))).toMatch(/^模型 [ab]$/);
  });
});

describe('the bill', () => {
  test('counts cached tokens once, and each protocol reports them in its own way', async () => {
    const server = await vendor(() => ({ text: 'Hi', usage: { input: 3, cacheWrite: 12_304, output: 550 } }));
    const price = { input: 3, cacheWrite: 3.75, output: 15 };
    const { ask } = await serve({
      premium: anthropic('claude-sonnet-4-5', { baseUrl: server.url, apiKey: 'vendor-key', price }),
    });
    const response = await ask('Hi', { protocol: 'messages' });
    expect(amount(response, 'cost')).toBeCloseTo(0.0544, 4);
    expect((await response.json()).usage).toMatchObject({ input_tokens: 3, cache_creation_input_tokens: 12_304 });
    expect((await (await ask('Hi')).json()).usage).toMatchObject({ prompt_tokens: 12_307, total_tokens: 12_857 });
  });

  test('counts reasoning tokens once', async () => {
    const server = await vendor(() => ({ text: 'Hi', usage: { input: 100, output: 10, reasoning: 90 } }));
    const response = await (
      await serve({ premium: openaiCompatible('big', { baseUrl: server.url, price: DEAR }) })
    ).ask('Hi');
    expect(amount(response, 'cost')).toBeCloseTo((100 * 10 + 100 * 40) / 1e6, 9);
    expect((await response.json()).usage).toMatchObject({
      completion_tokens: 100,
      completion_tokens_details: { reasoning_tokens: 90 },
    });
  });

  test('counts discarded drafts, so that the saving can be negative', async () => {
    const { ask, metric } = await serve(
      pool({ text: '7', costUsd: 0.01 }, { text: '1', costUsd: 0.001 }, { text: '2', costUsd: 0.002 }),
    );
    const response = await ask('Hard?');
    expect([amount(response, 'cost'), amount(response, 'saved')]).toEqual([0.013, -0.003]);
    expect(await metric('daa_saved_usd')).toBeCloseTo(-0.003, 9);
  });

  test('claims no saving for a model that the client named', async () => {
    const { ask, metric } = await serve(pool());
    expect(amount(await ask('Hi', { model: 'small' }), 'saved')).toBe(0);
    expect(await metric('daa_saved_usd')).toBe(0);
  });

  test('is unknown, not zero, for a model without a price', async () => {
    const response = await (await serve({ premium: scriptedModel('big', 'Hi', { price: undefined }) })).ask('Hi');
    expect(response.headers.get('x-daa-cost-usd')).toBe('unknown');
  });
});

test.each([
  [{ status: 401, error: 'Incorrect API key: sk-ab***yz' }, 502, 'api_error', /did not accept the gateway's key$/],
  [{ status: 500 }, 502, 'api_error', /Scripted failure/],
  [
    { status: 400, error: "This model's maximum context length is 8 tokens" },
    400,
    'invalid_request_error',
    /^prompt is too long/,
  ],
  [{ fault: 'hang' }, 504, 'timeout_error', /deadline/],
  [{ toolCalls: [{ name: 'go', arguments: '{"a":' }] }, 502, 'api_error', /not a JSON object/],
])('the upstream failure %j is told in the protocol of the client', async (reply, status, type, message) => {
  const server = await vendor(() => reply);
  const premium = openaiCompatible('big', { baseUrl: server.url, maxRetries: 0 });
  const response = await (
    await serve({ premium, deadlineMs: reply.fault ? 20 : undefined })
  ).ask('Hi', { protocol: 'messages' });
  expect([response.status, await response.json()]).toEqual([
    status,
    { type: 'error', error: { type, message: expect.stringMatching(message) } },
  ]);
});
