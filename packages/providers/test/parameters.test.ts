import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { StopFilter } from '../src/core/stop-filter.ts';
import { openai } from '../src/openai/index.ts';
import {
  apiKey,
  failureOf,
  image,
  modes,
  providers,
  question,
  recorder,
  sent,
  serve,
  statuses,
  tools,
  user,
  weatherCall,
} from './providers.ts';

const rejecting =
  (field, error, reply = 'Sunny.') =>
  (call) =>
    JSON.stringify(call.body).includes(`"${field}"`) ? { status: 400, error } : reply;

describe('log-probabilities', () => {
  const reply = { text: 'Sunny.', logprobs: [-0.1, -0.5] };

  test.each([
    ['chat', 'gpt-4.1-mini', undefined],
    ['chat', 'gpt-6-luna', 'none'],
    ['responses', 'gpt-6-luna', 'none'],
    ['compatible', 'qwen3.5', undefined],
    ['genai', 'gemini-2.0-flash', undefined],
    ['generativeAi', 'gemini-2.0-flash', undefined],
  ])('are given by %s with %s', async (name, id, reasoningEffort) => {
    const answer = await providers[name]((await serve(reply)).url, {}, id).generate({ ...question, reasoningEffort });
    expect(answer.logprobs).toEqual([-0.1, -0.5]);
  });

  test.each([
    ['chat', 'gpt-6-luna'],
    ['responses', 'gpt-6.1-sol'],
    ['anthropic', 'claude-haiku-5-5'],
    ['genai', 'gemini-3.5-flash'],
  ])('are not asked of %s with %s, which would refuse', async (name, id) => {
    const server = await serve(reply);
    expect((await providers[name](server.url, {}, id).generate(question)).logprobs).toBeUndefined();
    expect(statuses(server)).toEqual([200]);
  });

  test('are asked only once of a server that refuses them, and never when turned off', async () => {
    const server = await serve(rejecting('logprobs', '`logprobs` is not supported with this model'));
    const model = providers.compatible(server.url, { maxRetries: 0 });
    await model.generate(question);
    await model.generate(question);
    await providers.compatible(server.url, { logprobs: false }).generate(question);
    expect(statuses(server)).toEqual([400, 200, 200, 200]);
  });
});

describe('sampling', () => {
  test.each([
    ['chat', 'gpt-4.1-mini', true],
    ['chat', 'gpt-6-luna', false],
    ['responses', 'gpt-6.1-sol', false],
    ['anthropic', 'claude-haiku-4-5', true],
    ['anthropic', 'claude-opus-5-5', false],
    ['genai', 'gemini-3.8-flash', true],
  ])('%s with %s is sent a temperature: %s', async (name, id, isSent) => {
    const server = await serve('Sunny.');
    await providers[name](server.url, {}, id).generate({ ...question, temperature: 0, topP: 0.5 });
    expect(sent(server).includes('"temperature":0')).toBe(isSent);
    expect(statuses(server)).toEqual([200]);
  });

  test('a reasoning model behind a proxy teaches each of its limits once', async () => {
    const server = await serve('Sunny. END Rainy.');
    const model = providers.compatible(server.url, {}, 'gpt-6-luna');
    const request = { ...question, temperature: 0, maxOutputTokens: 50, stop: ['END'] };
    expect((await model.generate(request)).text).toBe('Sunny. ');
    await model.generate(request);
    expect(statuses(server)).toEqual([400, 400, 400, 400, 200, 200]);
    expect(server.calls.at(-1).body.max_completion_tokens).toBe(50);

    await model.generate({ ...request, reasoningEffort: 'none' });
    expect(server.calls.at(-1).body.temperature).toBe(0);
  });

  test('a temperature that is out of range is an error, not a lesson', async () => {
    const server = await serve(rejecting('temperature', "Invalid 'temperature': expected a value <= 2, but got 5."));
    const error = await failureOf(providers.chat(server.url).generate({ ...question, temperature: 5 }));
    expect(error.fault).toBe('bad-request');
    expect(server.calls).toHaveLength(1);
  });
});

test.each([
  ['chat', 'gpt-6-luna', '"reasoning_effort":"low"'],
  ['responses', 'gpt-6-luna', '"reasoning":{"effort":"low"}'],
  ['anthropic', 'claude-haiku-5-5', '"effort":"low"'],
  ['genai', 'gemini-3.8-flash', '"thinkingLevel":"LOW"'],
  ['generativeAi', 'gemini-2.5-flash', '"thinkingBudget":1024'],
])('%s with %s is told the reasoning effort', async (name, id, field) => {
  const server = await serve('Sunny.');
  await providers[name](server.url, {}, id).generate({ ...question, reasoningEffort: 'low' });
  expect(sent(server)).toContain(field);
});

test('openai uses Responses only where the model or the request needs it', async () => {
  const server = await serve('Sunny.');
  const ask = (id, fields) => openai(id, { baseUrl: server.url, apiKey }).generate({ ...question, ...fields });
  await ask('gpt-6-luna', {});
  await ask('gpt-6-luna', { tools, reasoningEffort: 'none' });
  await ask('gpt-6-luna', { tools });
  await ask('gpt-5.3-codex', { maxOutputTokens: 1 });
  expect(server.calls.map(({ api }) => api)).toEqual([
    'openai-chat',
    'openai-chat',
    'openai-responses',
    'openai-responses',
  ]);
});

describe('stop sequences', () => {
  test.each(modes)('are applied here where the API has none, %s', async (_mode, options) => {
    const server = await serve('Action: look\nObservation: made up');
    const stream = recorder();
    const request = { ...question, stop: ['\nObservation:'] };
    const answer = await providers.responses(server.url).generate(request, options.onDelta && stream);
    expect(answer).toMatchObject({ text: 'Action: look', finishReason: 'stop' });
    expect(stream.text()).toBe(options.onDelta ? 'Action: look' : '');
  });

  test('are applied here when Claude would reject them as blank', async () => {
    const server = await serve('One line\nAnother');
    expect((await providers.anthropic(server.url).generate({ ...question, stop: ['\n'] })).text).toBe('One line');
    expect(server.calls[0].body.stop_sequences).toBeUndefined();
  });

  test('cut at the same place however the text is split', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 5 });
    const property = fc.property(fc.array(text), text.filter(Boolean), (pieces, stop) => {
      const filter = new StopFilter([stop]);
      expect(pieces.map((piece) => filter.push(piece)).join('') + filter.flush()).toBe(pieces.join('').split(stop)[0]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('JSON', () => {
  const fenced = '```json\n{"Lisbon":20}\n```';

  test.each([
    ['no schema', undefined],
    ['a map', { type: 'object', additionalProperties: { type: 'number' } }],
    ['a value of any type', { type: 'object', properties: { Lisbon: {} } }],
  ])('is asked of Claude in words for %s, which its schemas cannot say', async (_case, schema) => {
    const server = await serve(fenced);
    const answer = await providers.anthropic(server.url).generate({ ...question, responseFormat: { schema } });
    expect(server.calls[0].body.output_config).toBeUndefined();
    expect(server.calls[0].body.system[0].text).toContain(schema ? JSON.stringify(schema) : 'JSON');
    expect(answer.text).toBe('{"Lisbon":20}');
  });

  test('is asked in words, in the one system message, of a server that rejects schemas', async () => {
    const server = await serve(rejecting('json_schema', 'This response_format type is unavailable now', fenced));
    const messages = [{ role: 'system', content: 'Be brief.' }, ...question.messages];
    await providers.compatible(server.url).generate({ messages, responseFormat: { schema: { type: 'object' } } });
    expect(server.calls[1].body.messages.map(({ content }) => content)).toEqual([
      expect.stringMatching(/^Be brief\.\n.*"type":"object"/),
      messages[1].content,
    ]);
  });
});

test('a model that cannot be forced to call a tool is asked in words', async () => {
  const server = await serve({ toolCalls: [weatherCall()] });
  await providers
    .anthropic(server.url, {}, 'claude-opus-5-5')
    .generate({ ...question, tools, toolChoice: { name: 'weather' } });
  expect(server.calls[0].body.messages[0].content.at(-1).text).toContain('calling the tool weather');
  expect(statuses(server)).toEqual([200]);
});

test('Gemini, which cannot be told, still makes one call at a time', async () => {
  const server = await serve({ toolCalls: [weatherCall(), weatherCall('Porto')] });
  const stream = recorder();
  const answer = await providers.genai(server.url).generate({ ...question, tools, parallelToolCalls: false }, stream);
  expect(answer.toolCalls).toMatchObject([weatherCall()]);
  expect(JSON.stringify(stream.deltas)).not.toContain('Porto');
});

test("an output limit is clamped to the model's, and a long reply from Claude is streamed underneath", async () => {
  const server = await serve('Sunny.');
  const answer = await providers
    .anthropic(server.url, {}, 'claude-haiku-4-5')
    .generate({ ...question, maxOutputTokens: 500_000 });
  expect(server.calls[0].body).toMatchObject({ max_tokens: 64_000, stream: true });
  expect(answer.text).toBe('Sunny.');
});

test("Anthropic's betas go in their header", async () => {
  const server = await serve('Sunny.');
  await providers
    .anthropic(server.url)
    .generate({ ...question, vendorFields: { anthropic: { betas: ['one', 'two'] } } });
  expect(server.calls[0].headers['anthropic-beta']).toBe('one,two');
});

describe('images', () => {
  const request = { messages: [user([{ type: 'text', text: 'What is this?' }, image])] };

  test('are beyond the abilities of known text models, unless the settings say otherwise', async () => {
    const { url } = await serve('');
    const reads = (id, capabilities) => providers.compatible(url, { capabilities }, id).capabilities.images;
    expect(['deepseek-chat', 'llama3.1:8b', 'qwen2.5:7b', 'gpt-oss-20b'].filter((id) => reads(id))).toEqual([]);
    expect(['llama3.2-vision', 'Qwen2.5-VL-7B', 'gemma3'].filter((id) => !reads(id))).toEqual([]);
    expect(reads('deepseek-chat', { images: true })).toBe(true);
  });

  test('are never dropped: a server that rejects them is not asked again', async () => {
    const server = await serve({ status: 500, error: 'image input is not supported' });
    const model = providers.compatible(server.url);
    expect((await failureOf(model.generate(request))).fault).toBe('bad-request');
    expect(server.calls).toHaveLength(1);
    expect(model.declines(request, 0)).toMatch(/images/);
    expect(model.declines(question, 0)).toBeUndefined();
  });

  test('that are neither a URL nor base64 fail before any call', async () => {
    const server = await serve('');
    const messages = [user([{ type: 'image_url', image_url: { url: 'photo.png' } }])];
    const error = await failureOf(providers.genai(server.url).generate({ messages }));
    expect(error).toMatchObject({ fault: 'bad-request', message: expect.stringContaining('base64'), usage: undefined });
    expect(server.calls).toEqual([]);
  });
});
