import { costOf, messageOf, ModelError, promptTokens, usageOf } from '@daa/spec';
import { checkModel } from '@daa/spec/testing';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import {
  apiKey,
  failureOf,
  image,
  modes,
  providers,
  question,
  recorder,
  resultsOf,
  sent,
  serve,
  statuses,
  toolNamed,
  tools,
  user,
  weatherCall,
} from './providers.ts';

const price = { input: 2, cachedInput: 0.2, output: 10 };
const longText = 'word '.repeat(60);
const noWait = { 'retry-after': '0' };

describe.each(Object.entries(providers))('%s', (name, create) => {
  test('passes the conformance kit', async () => {
    const server = await serve(({ body }) => (body.tools ? { thinking: 'Hm.', toolCalls: [weatherCall()] } : 'Sunny.'));
    await checkModel(create(server.url));
    expect(statuses(server)).toEqual([200, 200, 200, 200, 200]);
  });

  test('streams text in pieces, and parallel calls under their own indices', async () => {
    const server = await serve({ text: 'Let me look. 🌦', toolCalls: [weatherCall(), weatherCall('Porto')] });
    const stream = recorder();
    await create(server.url).generate({ ...question, tools }, stream);
    expect(stream.deltas.filter(({ type }) => type === 'text').length).toBeGreaterThan(1);
    expect(stream.text()).toBe('Let me look. 🌦');
    expect(stream.deltas.filter(({ type }) => type === 'tool-call').map(({ index }) => index)).toEqual([0, 1]);
  });

  test.each(['cut', 'end', 'error'])(
    'a stream that breaks off (%s) is a billed error, and is not sent again',
    async (fault) => {
      const server = await serve({ text: longText, fault });
      const stream = recorder();
      const error = await failureOf(create(server.url).generate(question, stream));
      expect(error).toMatchObject({ fault: 'cut-stream' });
      expect(promptTokens(error.usage)).toBeGreaterThan(0);
      expect(error.usage.output).toBeGreaterThanOrEqual(stream.text().length / 4);
      expect(server.calls).toHaveLength(1);
    },
  );

  test.each(['cut', 'end'])('a whole reply that breaks off (%s) is a billed error', async (fault) => {
    const server = await serve({ text: longText, fault });
    const error = await failureOf(create(server.url).generate(question));
    expect(error.fault).toBe('cut-stream');
    expect(error.usage.output).toBeGreaterThan(0);
    expect(server.calls).toHaveLength(1);
  });

  test('an abort in mid-stream closes the connection, ends the deltas and is billed', async () => {
    const server = await serve({ text: longText, fault: 'stall' });
    const controller = new AbortController();
    let deltas = 0;
    const onDelta = () => ++deltas === 3 && controller.abort();
    const error = await failureOf(create(server.url).generate(question, { signal: controller.signal, onDelta }));
    await server.calls[0].settled;
    expect(server.calls[0].outcome).toBe('aborted');
    expect(error.fault).toBe('aborted');
    expect(error.usage.output).toBeGreaterThan(0);
    expect(deltas).toBe(3);
  });

  test('a server that cannot be reached is an unbilled network fault', async () => {
    const server = await serve('');
    await server.close();
    const error = await failureOf(create(server.url, { maxRetries: 0 }).generate(question));
    expect(error).toBeInstanceOf(ModelError);
    expect(error.fault).toBe('network');
    if (name !== 'generativeAi') expect(error.message).toContain('ECONNREFUSED');
  });

  test('sends images, from users and from tools', async () => {
    const server = await serve({ toolCalls: [weatherCall()] }, 'A map.');
    const model = create(server.url);
    const messages = [user([{ type: 'text', text: 'What is this?' }, image])];
    const answer = await model.generate({ messages, tools });
    const linked = { type: 'image_url', image_url: { url: 'https://images.invalid/map.png' } };
    messages.push(messageOf(answer), { ...resultsOf(answer)[0], content: [linked] });
    await model.generate({ messages, tools });
    expect(sent(server)).toContain('iVBORw0KGgo=');
    expect(sent(server)).toContain('https://images.invalid/map.png');
    expect(statuses(server)).toEqual([200, 200]);
  });

  test('sends the system prompt, the schema, the output limit and the tool choice', async () => {
    const server = await serve('{"degrees":20}');
    const schema = { type: 'object', properties: { degrees: { type: 'number' } }, required: ['degrees'] };
    const messages = [{ role: 'developer', content: 'Be brief.' }, ...question.messages];
    const model = create(server.url);
    await model.generate({ messages, responseFormat: { schema }, maxOutputTokens: 321 });
    expect(sent(server)).toContain('Be brief.');
    expect(sent(server)).toMatch(/[sS]chema":\{.*"degrees":\{"type":"number"\}/);
    expect(sent(server)).toMatch(/okens":321/);
    await model.generate({ ...question, tools, toolChoice: { name: 'weather' } });
    expect(sent(server)).toMatch(/("tool_choice":\{[^}]*|"allowedFunctionNames":\[)"weather"/);
  });

  test('calls a tool whose name the vendor rejects, and answers in the name it was given', async () => {
    const toolName = `1st server/${'weather.'.repeat(10)}`;
    const server = await serve(({ body }) => ({
      toolCalls: [{ name: /"name":"([^"]+)"/.exec(JSON.stringify(body.tools))[1], arguments: {} }],
    }));
    const model = create(server.url);
    const request = { ...question, tools: [toolNamed(toolName)] };
    const answer = await model.generate(request);
    expect(answer.toolCalls[0].name).toBe(toolName);
    await model.generate({ ...request, messages: [...question.messages, messageOf(answer), ...resultsOf(answer)] });
    expect(statuses(server)).toEqual([200, 200]);
  });

  test('sends only its own vendor fields', async () => {
    const server = await serve('Sunny.');
    const vendorFields = {
      'openai-chat': { user: 'for-openai-chat' },
      'openai-responses': { user: 'for-openai-responses' },
      anthropic: { metadata: { user_id: 'for-anthropic' } },
      google: { generationConfig: { responseMimeType: 'for-google' } },
      'ai-sdk': { providerOptions: { anthropic: { metadata: { userId: 'for-ai-sdk' } } } },
    };
    await create(server.url).generate({ ...question, maxOutputTokens: 321, vendorFields });
    expect(sent(server).match(/for-[\w-]+/g)).toEqual([`for-${name === 'aiSdk' ? 'ai-sdk' : server.calls[0].api}`]);
    expect(sent(server)).toMatch(/okens":321/);
  });

  describe.each(modes)('%s', (_mode, options) => {
    test('gives the text without the thinking, with disjoint usage and its cost', async () => {
      const usage = usageOf({ input: 100, cachedInput: 4000, output: 20, reasoning: 300 });
      const server = await serve({ text: 'It is sunny.', thinking: 'Let me think.', usage });
      const answer = await create(server.url, { price }).generate(question, options);
      expect(answer).toMatchObject({ text: 'It is sunny.', toolCalls: [], finishReason: 'stop', usage });
      expect(answer.costUsd).toBeCloseTo((100 * 2 + 4000 * 0.2 + 320 * 10) / 1e6, 12);
      expect(answer.usageIsEstimated).toBeUndefined();
      expect(answer.responseId).toBeTruthy();
    });

    test('estimates usage that the server leaves out', async () => {
      const server = await serve({ text: longText, usage: null });
      const answer = await create(server.url, { price }).generate(question, options);
      expect(answer).toMatchObject({ usageIsEstimated: true, usage: { input: 12, output: 75 } });
      expect(answer.costUsd).toBe(costOf(price, answer.usage));
    });

    test('gives parallel tool calls, and one without arguments', async () => {
      const toolCalls = [weatherCall(), weatherCall('Porto'), { name: 'weather', arguments: {} }];
      const answer = await create((await serve({ toolCalls })).url).generate({ ...question, tools }, options);
      expect(answer).toMatchObject({ text: '', toolCalls, finishReason: 'tool-calls' });
      expect(new Set(answer.toolCalls.map(({ id }) => id)).size).toBe(3);
    });

    test.each([
      ['refusal', { refusal: 'I cannot help with that.' }],
      ['refusal', { text: 'The first step', finishReason: 'refusal' }],
      ['length', { text: 'The first step', finishReason: 'length' }],
    ])('reports a %s', async (finishReason, reply) => {
      expect(await create((await serve(reply)).url).generate(question, options)).toMatchObject({ finishReason });
    });

    test('retries what was turned away, in one layer', async () => {
      const server = await serve({ status: 429, headers: noWait }, 'Sunny.', { status: 503, headers: noWait });
      const model = create(server.url, { maxRetries: 1 });
      expect((await model.generate(question, options)).text).toBe('Sunny.');
      const error = await failureOf(model.generate(question, options));
      expect(error).toMatchObject({ fault: 'server', status: 503, usage: undefined });
      expect(statuses(server)).toEqual([429, 200, 503, 503]);
    });

    test.each([
      ['auth', 401, 'Incorrect API key provided'],
      ['bad-request', 404, 'The model does not exist'],
      ['context-overflow', 400, 'prompt is too long: 200082 tokens > 200000 maximum'],
    ])('names the fault %s, and does not retry it', async (fault, status, message) => {
      const server = await serve({ status, error: message });
      const error = await failureOf(create(server.url, { name: 'small' }).generate(question, options));
      expect(error).toMatchObject({ model: 'small', fault, status, usage: undefined });
      expect(error.message).toContain(message);
      expect(server.calls).toHaveLength(1);
    });

    test('times out as a billed error, and does not call again', async () => {
      const server = await serve({ fault: 'hang' });
      const error = await failureOf(create(server.url, { timeoutMs: 20 }).generate(question, options));
      expect(error.fault).toBe('timeout');
      expect(promptTokens(error.usage)).toBeGreaterThan(0);
      expect(server.calls.length).toBeLessThanOrEqual(1);
    });

    test('an abort closes the connection and is billed', async () => {
      const controller = new AbortController();
      const server = await serve(() => {
        controller.abort();
        return { fault: 'hang' };
      });
      const error = await failureOf(create(server.url).generate(question, { ...options, signal: controller.signal }));
      await server.calls[0].settled;
      expect(server.calls[0].outcome).toBe('aborted');
      expect(error.fault).toBe('aborted');
      expect(promptTokens(error.usage)).toBeGreaterThan(0);
    });
  });

  test('keeps the key out of an error that quotes it', async () => {
    const server = await serve({ status: 401, error: `Incorrect API key provided: ${apiKey}` });
    const error = await failureOf(create(server.url).generate(question));
    expect(JSON.stringify(server.calls[0].headers)).toContain(apiKey);
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain(apiKey);
  });
});
