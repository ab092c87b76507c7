// A gateway in front of a vendor that answers by rules, for replies that no well-behaved server gives.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropic } from '@daa/providers/anthropic';
import { google } from '@daa/providers/google';
import { openai, openaiCompatible } from '@daa/providers/openai';
import { onTestFinished } from 'vitest';
import { CHEAP, DEAR, serve } from './harness.ts';

const PROVIDERS = { anthropic, google, openai, 'openai-compatible': openaiCompatible };

export function casesIn(file) {
  const lines = readFileSync(new URL(`cases/${file}`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line)).map((found) => [found.name, found]);
}

/** A plain answer of "42", in the shape that each path asks for. */
export const ANSWERS = {
  chat: {
    id: 'c1',
    choices: [{ index: 0, message: { role: 'assistant', content: '42' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 20, completion_tokens: 5 },
  },
  responses: {
    id: 'r1',
    status: 'completed',
    output: [{ type: 'message', id: 'i1', role: 'assistant', content: [{ type: 'output_text', text: '42' }] }],
    usage: { input_tokens: 20, output_tokens: 5 },
  },
  messages: {
    id: 'm1',
    content: [{ type: 'text', text: '42' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 20, output_tokens: 5 },
  },
  Content: {
    candidates: [{ content: { role: 'model', parts: [{ text: '42' }] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 20, candidatesTokenCount: 5 },
  },
};

/** The first rule that fits the path and the body answers. A request that none fits is answered "42". */
export async function wired({ config, upstream = [], ...options }) {
  const sent = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const seen = `${request.url} ${JSON.stringify(body)}`;
    const fits = ({ ifRequestMatches: wanted = '', unlessRequestMatches: unwanted = '(?!)' }) =>
      new RegExp(wanted).test(seen) && !new RegExp(unwanted).test(seen);
    const plain = { body: ANSWERS[/chat|responses|messages|Content/.exec(request.url)?.[0]] };
    const { status = 200, headers, events, body: reply } = upstream.find(fits) ?? plain;
    sent.push({ path: request.url, headers: request.headers, body, status });
    response.writeHead(status, { 'content-type': events ? 'text/event-stream' : 'application/json', ...headers });
    const frame = (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    response.end(events ? events.map(frame).join('') : JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());

  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const models = Object.entries(config.models).map(([name, { provider, model, ...settings }]) =>
    PROVIDERS[provider](model, { maxRetries: 0, ...settings, name, baseUrl, apiKey: 'vendor-key' }),
  );
  const premium = models.find(({ name }) => name === config.premium);
  return { sent, ...(await serve({ premium, economy: models.filter((model) => model !== premium), ...options })) };
}

const MODELS = {
  claude: { provider: 'anthropic', model: 'claude-opus-5-5' },
  haiku: { provider: 'anthropic', model: 'claude-haiku-5-5' },
  gpt: { provider: 'openai', model: 'gpt-4.1', price: DEAR },
  sol: { provider: 'openai', model: 'gpt-6.1-sol', api: 'responses' },
  luna: { provider: 'openai', model: 'gpt-6-luna' },
  gemini: { provider: 'google', model: 'gemini-3.8-flash' },
  qwen: { provider: 'openai-compatible', model: 'qwen3.6', price: CHEAP },
};

/** The first is the premium model. */
export function poolOf(...names) {
  return { premium: names[0], models: Object.fromEntries(names.map((name) => [name, MODELS[name]])) };
}
