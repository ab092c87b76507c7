// Replies as real servers send them, which is not always as the protocol says.
import { ModelError } from '@daa/spec';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failureOf, modes, providers, question, recorder, serve, statuses, tools, weatherCall } from './providers.ts';

const chunk = (delta, finish_reason = null) => ({ id: 'chatcmpl-1', choices: [{ delta, finish_reason }] });
const callChunk = (call) => chunk({ tool_calls: [call] });
const completion = (usage, message = { content: 'Sunny.' }) => ({
  choices: [{ message, finish_reason: 'stop' }],
  usage,
});
const weather = (text) => ({ name: 'weather', arguments: text });

async function ask(name, raw, options = {}) {
  return providers[name]((await serve({ raw })).url).generate({ ...question, tools }, options);
}

test('a streamed tool call that ends in "stop" finishes as tool calls, and "length" is left alone', async () => {
  for (const name of ['genai', 'generativeAi']) {
    const server = await serve({ toolCalls: [weatherCall()] }, { toolCalls: [weatherCall()], finishReason: 'length' });
    const finish = () => providers[name](server.url).generate({ ...question, tools }, recorder());
    expect(await finish()).toMatchObject({ finishReason: 'tool-calls', rawFinishReason: 'STOP' });
    expect(await finish()).toMatchObject({ finishReason: 'length' });
  }
  const answer = await ask(
    'compatible',
    [callChunk({ index: 0, function: weather('{}') }), chunk({}, 'stop')],
    recorder(),
  );
  expect(answer.finishReason).toBe('tool-calls');
});

test.each([
  [
    'both have index 0',
    [
      { index: 0, id: 'a', function: weather('{"city":') },
      { index: 0, function: { arguments: '"Lisbon"}' } },
      { index: 0, id: 'b', function: weather('{"city":"Porto"}') },
    ],
  ],
  [
    'neither has an index or an id',
    [
      { id: '', function: weather('{"city":"Lisbon"}') },
      { id: '', function: weather('{"city":"Porto"}') },
    ],
  ],
  [
    'their arguments are objects and their ids the same',
    [
      { index: 0, id: 'a', function: weather({ city: 'Lisbon' }) },
      { index: 1, id: 'a', function: weather({ city: 'Porto' }) },
    ],
  ],
  [
    'their pieces alternate and repeat the name',
    [
      { index: 3, id: 'a', function: weather('{"city":') },
      { index: 7, id: 'b', function: weather('{"city":') },
      { index: 3, id: 'a', function: weather('"Lisbon"}') },
      { index: 7, id: 'b', function: weather('"Porto"}') },
    ],
  ],
])('parallel streamed calls stay apart when %s', async (_case, pieces) => {
  const stream = recorder();
  const answer = await ask('compatible', [...pieces.map(callChunk), chunk({}, 'tool_calls')], stream);
  expect(answer).toMatchObject({ toolCalls: [weatherCall(), weatherCall('Porto')], responseId: 'chatcmpl-1' });
  expect(new Set(answer.toolCalls.map(({ id }) => id)).size).toBe(2);
  expect(stream.deltas.filter(({ type }) => type === 'tool-call').map(({ index }) => index)).toEqual([0, 1]);
  expect(stream.deltas.every((delta) => delta.type === 'tool-call' || typeof delta.text === 'string')).toBe(true);
});

test('arguments that do not parse are kept as text', async () => {
  const answer = await ask(
    'compatible',
    completion(undefined, { tool_calls: [{ id: 'a', function: weather('{"city":') }] }),
  );
  expect(answer.toolCalls[0].arguments).toBe('{"city":');
});

test('a stream that says it is done without a finish is still cut', async () => {
  expect((await failureOf(ask('compatible', [chunk({ content: 'It is' })], recorder()))).fault).toBe('cut-stream');
});

describe('reasoning tokens are billed once', () => {
  const details = { completion_tokens_details: { reasoning_tokens: 80 } };
  test.each([
    ['within the completion', { completion_tokens: 100, total_tokens: 110, ...details }, 20],
    ['apart from it', { completion_tokens: 100, total_tokens: 190, ...details }, 100],
    ['apart, with no total', { completion_tokens: 20, ...details }, 20],
    ['only in the total', { completion_tokens: 20, total_tokens: 110 }, 20],
  ])('when counted %s', async (_case, usage, output) => {
    const answer = await ask('compatible', completion({ prompt_tokens: 10, ...usage }));
    expect(answer.usage).toMatchObject({ input: 10, output, reasoning: 80 });
  });
});

describe.each(modes)('cached tokens are billed once, %s', (_mode, options) => {
  test('as 5.4 cents for 3 tokens in, 12,304 written and 550 out on Sonnet 3.7', async () => {
    const server = await serve({ text: 'Sunny.', usage: { input: 3, cacheWrite: 12_304, output: 550 } });
    const answer = await providers.anthropic(server.url, {}, 'claude-3-7-sonnet-20250219').generate(question, options);
    expect(answer.costUsd).toBeCloseTo(0.054399, 9);
  });

  test.each([
    ['anthropic', { cacheWrite: 200, longCacheWrite: 700 }],
    ['aiSdk', { cacheWrite: 200, longCacheWrite: 700 }],
    ['chat', { cacheWrite: 200 }],
    ['responses', { cacheWrite: 200 }],
  ])('with the writes of %s apart', async (name, writes) => {
    const usage = { input: 3, cachedInput: 50, output: 5, ...writes };
    const answer = await providers[name]((await serve({ text: 'Sunny.', usage })).url).generate(question, options);
    expect(answer.usage).toMatchObject(usage);
  });
});

test("DeepSeek's cache hits are read", async () => {
  const answer = await ask(
    'compatible',
    completion({ prompt_tokens: 100, prompt_cache_hit_tokens: 64, completion_tokens: 5 }),
  );
  expect(answer.usage).toMatchObject({ input: 36, cachedInput: 64 });
});

test('an error under a status of 200 counts as its own status', async () => {
  const server = await serve({ raw: { error: { code: 402, message: 'Out of credits' } } });
  const error = await failureOf(providers.compatible(server.url).generate(question));
  expect(error).toMatchObject({ status: 402, usage: undefined, message: expect.stringContaining('Out of credits') });
});

test.each(['chat', 'responses', 'anthropic', 'genai', 'aiSdk'])(
  '%s retries a stream that opens with an error',
  async (name) => {
    const server = await serve(
      { raw: [{ type: 'error', error: { type: 'overloaded_error', code: 529, message: 'Overloaded' } }] },
      'Sunny.',
    );
    expect((await providers[name](server.url).generate(question, recorder())).text).toBe('Sunny.');
    expect(statuses(server)).toEqual([200, 200]);
  },
);

describe.each(Object.keys(providers))('%s', (name) => {
  test('ends in an answer or a ModelError whatever the server sends', async () => {
    const keys = [
      'choices',
      'message',
      'delta',
      'content',
      'output',
      'candidates',
      'parts',
      'text',
      'usage',
      'type',
      'finish_reason',
    ];
    const junk = fc.object({
      key: fc.constantFrom(...keys),
      maxDepth: 4,
      values: [fc.constantFrom(null, 1, 'text', 'stop')],
    });
    let raw;
    const model = providers[name]((await serve(({ stream }) => ({ raw: stream ? [raw, raw] : raw }))).url, {
      maxRetries: 0,
    });
    const property = fc.asyncProperty(junk, fc.boolean(), async (body, isStreamed) => {
      raw = body;
      const outcome = await model.generate(question, isStreamed ? recorder() : {}).catch((error) => error);
      return outcome instanceof ModelError || typeof outcome.text === 'string';
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test('reads a reply of a megabyte', async () => {
    const text = 'word '.repeat(200_000);
    expect((await providers[name]((await serve(text)).url).generate(question)).text).toHaveLength(text.length);
  });
});
