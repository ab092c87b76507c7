import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import { scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { startVendorServer } from '@daa/test-support/vendors';
import OpenAI from 'openai';
import { onTestFinished, vi } from 'vitest';
import { startGateway } from '../src/index.ts';

export const CHEAP = { input: 0.1, output: 0.4 };
export const DEAR = { input: 10, output: 40 };

export const PROTOCOLS = {
  chat: { path: '/v1/chat/completions', body: (content) => ({ messages: [{ role: 'user', content }] }) },
  responses: { path: '/v1/responses', body: (input) => ({ input }) },
  messages: { path: '/v1/messages', body: (content) => ({ max_tokens: 500, messages: [{ role: 'user', content }] }) },
};

/** A premium model and two cheap ones. */
export function pool(premium = '42', first = premium, second = first) {
  return {
    premium: scriptedModel('big', premium, { price: DEAR }),
    economy: [scriptedModel('small', first, { price: CHEAP }), scriptedModel('tiny', second, { price: CHEAP })],
  };
}

export async function vendor(script) {
  const server = await startVendorServer(script);
  onTestFinished(() => server.close());
  return server;
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

export function clientOf(url) {
  const post = (path, body, headers = {}, signal = undefined) =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      signal,
    });
  return {
    url,
    post,
    ask: (prompt, { protocol = 'chat', headers, signal, ...fields } = {}) =>
      post(PROTOCOLS[protocol].path, { model: 'daa', ...PROTOCOLS[protocol].body(prompt), ...fields }, headers, signal),
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey: 'unused', maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: url, apiKey: 'unused', maxRetries: 0 }),
    /** The sum of the series whose line starts so. */
    async metric(start, headers = {}) {
      const lines = (await (await fetch(`${url}/metrics`, { headers })).text()).split('\n');
      return lines
        .filter((line) => line.startsWith(start))
        .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
    /** For headers that `fetch` does not let a caller set. */
    async raw(method, path, headers, body = undefined) {
      const [response] = await once(request(url + path, { method, headers }).end(body), 'response');
      return { status: response.statusCode, headers: response.headers, text: await text(response) };
    },
  };
}

export async function serve(options) {
  const logs = [];
  const folder = options.folder ?? scratchFolder();
  const gateway = await startGateway({ port: 0, folder, log: (line) => logs.push(line), ...options });
  onTestFinished(() => gateway.close());
  return { gateway, logs, folder, ...clientOf(gateway.url) };
}

/** The data of a stream's events, parsed where it is JSON. */
export async function eventsOf(response) {
  const lines = (await response.text()).split('\n').filter((line) => line.startsWith('data: '));
  return lines.map((line) => (line === 'data: [DONE]' ? '[DONE]' : JSON.parse(line.slice('data: '.length))));
}
