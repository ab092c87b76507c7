// Every provider, each through its real SDK and pointed at a loopback server.
import { createAnthropic } from '@ai-sdk/anthropic';
import { startVendorServer } from '@daa/test-support/vendors';
import { GoogleGenerativeAI } from '@google/generative-ai';
import { onTestFinished } from 'vitest';
import { fromAiSdk } from '../src/ai-sdk/index.ts';
import { anthropic } from '../src/anthropic/index.ts';
import { google } from '../src/google/index.ts';
import { openai, openaiCompatible } from '../src/openai/index.ts';

export const apiKey = 'test-key-0123456789';

export const providers = {
  chat: (baseUrl, settings = {}, id = 'gpt-4.1-mini') => openai(id, { baseUrl, apiKey, api: 'chat', ...settings }),
  responses: (baseUrl, settings = {}, id = 'gpt-6-luna') =>
    openai(id, { baseUrl, apiKey, api: 'responses', ...settings }),
  compatible: (baseUrl, settings = {}, id = 'qwen3.5') => openaiCompatible(id, { baseUrl, apiKey, ...settings }),
  anthropic: (baseUrl, settings = {}, id = 'claude-haiku-5-5') => anthropic(id, { baseUrl, apiKey, ...settings }),
  genai: (baseUrl, settings = {}, id = 'gemini-3.8-flash') => google(id, { baseUrl, apiKey, ...settings }),
  generativeAi: (baseUrl, settings = {}, id = 'gemini-3.5-flash-lite') =>
    google(id, { baseUrl, client: new GoogleGenerativeAI(apiKey), ...settings }),
  aiSdk: (baseUrl, settings = {}, id = 'claude-sonnet-5') =>
    fromAiSdk(createAnthropic({ baseURL: `${baseUrl}/v1`, apiKey })(id), settings),
};

/** A server that gives the replies in turn, and then repeats the last. A reply may be a function of the call. */
export async function serve(...replies) {
  const server = await startVendorServer((call) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return typeof reply === 'function' ? reply(call) : reply;
  });
  onTestFinished(() => server.close());
  return server;
}

export const user = (content) => ({ role: 'user', content });
export const question = { messages: [user('What is the weather in Lisbon?')] };
export const toolNamed = (name) => ({
  type: 'function',
  function: {
    name,
    description: 'Gives the weather.',
    parameters: { type: 'object', properties: { city: { type: 'string' } } },
  },
});
export const tools = [toolNamed('weather')];
export const weatherCall = (city = 'Lisbon') => ({ name: 'weather', arguments: { city } });
export const resultsOf = ({ toolCalls }) =>
  toolCalls.map(({ id }, index) => ({ role: 'tool', tool_call_id: id, content: `Result ${index}` }));
export const turnWithIds = (...ids) => ({
  role: 'assistant',
  content: null,
  tool_calls: ids.map((id) => ({
    id,
    type: 'function',
    function: { name: 'weather', arguments: '{"city":"Lisbon"}' },
  })),
});
export const result = (id, content = 'Sunny') => ({ role: 'tool', tool_call_id: id, content });
export const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } };

export const sent = (server, index = -1) => JSON.stringify(server.calls.at(index).body);
export const statuses = (server) => server.calls.map(({ status }) => status);
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('The call should have failed')),
    (error) => error,
  );

export function recorder() {
  const deltas = [];
  return {
    deltas,
    onDelta: (delta) => deltas.push(delta),
    text: () => deltas.flatMap((d) => (d.type === 'text' ? d.text : [])).join(''),
  };
}

/** Options for a call that is streamed, and for one that is not. */
export const modes = [
  ['whole', {}],
  ['streamed', { onDelta() {} }],
];
