import Anthropic from '@anthropic-ai/sdk';
import { InputError, promptTokens } from '@daa/spec';
import { GoogleGenAI } from '@google/genai';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI from 'openai';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { fromAiSdk } from '../src/ai-sdk/index.ts';
import { anthropic } from '../src/anthropic/index.ts';
import { google } from '../src/google/index.ts';
import { openai, openaiCompatible } from '../src/openai/index.ts';
import { apiKey, failureOf, providers, question, recorder, serve, statuses } from './providers.ts';

vi.mock('node:timers/promises', { spy: true });

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  sleep.mockReset();
});

/** Skips the waits between attempts, and lists how long they would have been. */
function skipWaits() {
  const waits = [];
  sleep.mockImplementation(async (milliseconds) => void waits.push(milliseconds));
  return waits;
}

async function rawServer(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('Retry-After', () => {
  test.each(['chat', 'responses', 'compatible', 'anthropic', 'genai', 'aiSdk'])('is honoured by %s', async (name) => {
    const waits = skipWaits();
    const limited = (headers) => ({ status: 429, headers });
    const server = await serve(limited({ 'retry-after': '7' }), limited({ 'retry-after-ms': '1500' }), 'Sunny.');
    await providers[name](server.url).generate(question);
    expect(waits).toEqual([7000, 1500]);
  });

  test.each(['genai', 'generativeAi'])("is read from the body of Gemini's error by %s", async (name) => {
    const waits = skipWaits();
    const server = await serve(
      { status: 429, raw: { error: { message: 'Quota', details: [{ retryDelay: '12s' }] } } },
      'Sunny.',
    );
    await providers[name](server.url).generate(question);
    expect(waits).toEqual([12_000]);
  });

  test.each([
    ['asks for more than a minute', { headers: { 'retry-after': '3600' } }],
    ['names a date far off', { headers: { 'retry-after': new Date(Date.now() + 86_400_000).toUTCString() } }],
  ])('is not waited for when the server %s', async (_case, reply) => {
    const server = await serve({ status: 429, ...reply });
    expect((await failureOf(providers.chat(server.url).generate(question))).fault).toBe('rate-limit');
    expect(server.calls).toHaveLength(1);
  });

  test('is not waited for when the account is out of credit', async () => {
    const server = await serve({
      status: 429,
      raw: { error: { message: 'Check your plan.', code: 'insufficient_quota' } },
    });
    expect((await failureOf(providers.chat(server.url).generate(question))).fault).toBe('no-credit');
    expect(server.calls).toHaveLength(1);
  });

  test('gives way to an abort, with no further call and nothing billed', async () => {
    const controller = new AbortController();
    const server = await serve({ status: 429, headers: { 'retry-after': '59' } });
    const failure = failureOf(providers.chat(server.url).generate(question, { signal: controller.signal }));
    await vi.waitUntil(() => sleep.mock.calls.length > 0, { timeout: 60_000 });
    controller.abort();
    expect(await failure).toMatchObject({ fault: 'aborted', usage: undefined });
    expect(server.calls).toHaveLength(1);
  });
});

test('waits grow when the server names none', async () => {
  const waits = skipWaits();
  await failureOf(providers.chat((await serve({ status: 500 })).url, { maxRetries: 4 }).generate(question));
  expect(waits).toHaveLength(4);
  expect(waits).toEqual(waits.toSorted((first, second) => first - second));
});

test.each([
  ['at once is sent again, unbilled', 0, 3],
  ['after the server has worked on it is billed, and not sent again', 30_000, 1],
])('a call whose connection drops %s', async (_case, elapsedMs, attempts) => {
  skipWaits();
  let [now, calls] = [0, 0];
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const url = await rawServer((request) => {
    now += elapsedMs;
    calls++;
    request.socket.destroy();
  });
  const error = await failureOf(providers.compatible(url).generate(question));
  expect(error.fault).toBe('network');
  expect(error.usage !== undefined).toBe(attempts === 1);
  expect(calls).toBe(attempts);
});

test.each([
  ['at once is sent again, unbilled', 0, 3],
  ['after the model has worked on it is billed, and not sent again', 30_000, 1],
])("a call that meets a proxy's time-out %s", async (_case, elapsedMs, attempts) => {
  skipWaits();
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const server = await serve(() => ({ status: 504, error: `Gave up at ${(now += elapsedMs)}` }));
  const error = await failureOf(providers.anthropic(server.url).generate(question));
  expect([error.usage !== undefined, server.calls.length]).toEqual([attempts === 1, attempts]);
});

test.each(Object.keys(providers))(
  '%s bills a stream that is accepted and then drops before its first event',
  async (name) => {
    const server = await serve({ raw: [], fault: 'cut' });
    const error = await failureOf(providers[name](server.url).generate(question, recorder()));
    expect(error.fault).toBe('cut-stream');
    expect(promptTokens(error.usage)).toBeGreaterThan(0);
    expect(server.calls).toHaveLength(1);
  },
);

test("a user's own clients are used, with their retries turned off", async () => {
  const server = await serve({ status: 500 });
  const ownFetch = vi.fn(fetch);
  const httpOptions = { baseUrl: server.url, retryOptions: { attempts: 5 }, fetch: ownFetch };
  const models = [
    openai('gpt-6-luna', { client: new OpenAI({ baseURL: server.url, apiKey, maxRetries: 5 }), maxRetries: 0 }),
    anthropic('claude-haiku-5-5', {
      client: new Anthropic({ baseURL: server.url, apiKey, maxRetries: 5 }),
      maxRetries: 0,
    }),
    google('gemini-3.8-flash', { client: new GoogleGenAI({ apiKey, vertexai: false, httpOptions }), maxRetries: 0 }),
  ];
  for (const model of models) expect((await failureOf(model.generate(question))).fault).toBe('server');
  expect(statuses(server)).toEqual([500, 500, 500]);
  expect(ownFetch).toHaveBeenCalledOnce();
});

test.each(['chat', 'compatible', 'anthropic', 'genai'])(
  "%s goes through the process's dispatcher, where proxies are set",
  async (name) => {
    const original = getGlobalDispatcher();
    const origins = [];
    const watching = (dispatch) => (options, handler) => {
      origins.push(new URL(options.origin).origin);
      return dispatch(options, handler);
    };
    setGlobalDispatcher(new Agent().compose(watching));
    onTestFinished(() => setGlobalDispatcher(original));
    const server = await serve('Sunny.');
    await providers[name](server.url).generate(question);
    expect(origins).toEqual([server.url]);
  },
);

describe('keys', () => {
  test.each([
    ['chat', 'OPENAI_API_KEY'],
    ['anthropic', 'ANTHROPIC_API_KEY'],
    ['genai', 'GEMINI_API_KEY'],
  ])('%s names %s when it is missing, and reads it once it is set', async (name, variable) => {
    for (const unset of [variable, 'GOOGLE_API_KEY']) vi.stubEnv(unset, undefined);
    const server = await serve('Sunny.');
    const model = providers[name](server.url, { apiKey: undefined });
    expect(await failureOf(model.generate(question))).toMatchObject({
      fault: 'auth',
      message: expect.stringContaining(variable),
    });
    expect(server.calls).toEqual([]);

    vi.stubEnv(variable, 'key-from-the-environment\n');
    await model.generate(question);
    expect(JSON.stringify(server.calls[0].headers)).toContain('key-from-the-environment"');
  });

  test("a compatible server needs none, and is sent nothing of OpenAI's from the environment", async () => {
    for (const variable of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
      vi.stubEnv(`OPENAI_${variable}`, 'private');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Team: private');
    const server = await serve('Sunny.');
    await openaiCompatible('qwen3.5', { baseUrl: server.url, headers: { 'X-Title': 'agent' } }).generate(question);
    expect(server.calls[0].headers).toMatchObject({ 'x-title': 'agent' });
    expect(JSON.stringify(server.calls[0].headers)).not.toMatch(/private|authorization/);
  });

  test('one that is no valid header stays out of the error', async () => {
    const server = await serve('Sunny.');
    for (const name of ['chat', 'compatible', 'anthropic', 'genai']) {
      const error = await failureOf(
        providers[name](server.url, { apiKey: 'first-half\nsecond-half', maxRetries: 0 }).generate(question),
      );
      expect(error.message).not.toMatch(/first-half|second-half/);
    }
  });

  test("one in the base URL's query is sent, and stays out of errors and stored turns", async () => {
    const server = await serve({ text: 'Sunny.', thinking: 'Hm.' }, { status: 401, error: 'Bad key: query-secret' });
    const model = openaiCompatible('qwen3.5', { baseUrl: `${server.url}/v1?key=query-secret` });
    expect((await model.generate(question)).native.endpoint).toBe(`${server.url}/v1`);
    expect((await failureOf(model.generate(question))).message).not.toContain('query-secret');
  });
});

test('a base URL that leads to a web page says so', async () => {
  const url = await rawServer((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'),
  );
  expect((await failureOf(providers.compatible(url).generate(question))).message).toContain('baseUrl');
});

test.each([
  ['baseUrl is needed', () => openaiCompatible('small', {})],
  ['baseUrl must begin with http', () => openaiCompatible('small', { baseUrl: 'localhost:8080' })],
  ['must not hold credentials', () => openaiCompatible('small', { baseUrl: 'http://me:secret@127.0.0.1' })],
  ['price needs input and output', () => anthropic('small', { price: { input: 1 } })],
  ['timeoutMs', () => google('small', { timeoutMs: 0 })],
  ['maxRetries', () => openai('small', { maxRetries: -1 })],
  ['must not be empty', () => openai('')],
  ['LanguageModelV4', () => fromAiSdk('openai/gpt-6-luna')],
])('bad settings fail at once with "%s"', (message, create) => {
  expect(create).toThrow(InputError);
  expect(create).toThrow(message);
});
