import { google } from '@daa/providers/google';
import { openaiCompatible } from '@daa/providers/openai';
import { scriptedModel } from '@daa/spec/testing';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BlockSequence } from '../src/protocols/blocks.ts';
import { agentOf } from './agents.ts';
import { CHEAP, DEAR, eventsOf, eventually, pool, PROTOCOLS, serve, vendor } from './harness.ts';

const LONG_TEXT = 'one two three four five six seven eight nine ten '.repeat(6);
const remote = (server, name, price = CHEAP) => openaiCompatible(name, { baseUrl: server.url, price, maxRetries: 0 });
const remotePool = (server) => ({
  premium: remote(server, 'big', DEAR),
  economy: [remote(server, 'small'), remote(server, 'tiny')],
});

async function readUntil(response, wanted) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let seen = '';
  while (!seen.includes(wanted)) {
    const { value, done } = await reader.read();
    if (done) throw new Error(`The stream ended without "${wanted}": ${seen}`);
    seen += value;
  }
  return seen;
}

describe.each(Object.keys(PROTOCOLS))('a %s stream', (protocol) => {
  test('passes on the premium answer while it is being written, and no draft', async () => {
    const server = await vendor(({ model }) =>
      model === 'big' ? { text: LONG_TEXT, fault: 'stall' } : `draft ${model.length}`,
    );
    const { ask } = await serve(remotePool(server));
    const leave = new AbortController();
    const response = await ask('Count.', { protocol, stream: true, signal: leave.signal });
    expect(response.headers.get('x-daa-model')).toBe('big');
    expect(await readUntil(response, 'one')).not.toContain('draft');
    leave.abort();
    await server.calls.at(-1).settled;
    expect(server.calls.at(-1).outcome).toBe('aborted');
  });

  test('is kept alive while the answer is undecided, and the official client still reads it', async () => {
    const gate = Promise.withResolvers();
    const served = await serve({ ...pool(() => gate.promise), gateway: { keepAliveMs: 5 } });
    const agent = agentOf(served, { protocol, stream: true });
    agent.say('Hi');
    const turn = agent.act();
    await eventually(async () => expect(await served.metric('daa_requests_in_flight')).toBe(1));
    expect(await readUntil(await served.ask('Hi', { protocol, stream: true }), '\n\n')).toMatch(/^: keep-alive\n\n/);
    gate.resolve('42');
    expect((await turn).text).toBe('42');
  });

  test('reports the bill in its last events, not in its head', async () => {
    const { ask } = await serve(pool());
    const whole = await ask('Hi', { protocol });
    const streamed = await ask('Hi', { protocol, stream: true });
    const [bill] = (await eventsOf(streamed)).slice(-2).flatMap((event) => event.daa ?? []);
    expect(streamed.headers.has('x-daa-cost-usd')).toBe(false);
    expect(bill.model).toBe(whole.headers.get('x-daa-model'));
    expect(bill.costUsd).toBeCloseTo(Number(whole.headers.get('x-daa-cost-usd')), 9);
    expect(bill.savedUsd).toBeGreaterThan(0);
  });

  test.each(['cut', 'end', 'error'])('that the upstream breaks off (%s) ends in an error', async (fault) => {
    const served = await serve(remotePool(await vendor(() => ({ text: LONG_TEXT, fault }))));
    const agent = agentOf(served, { protocol, stream: true });
    agent.say('Count.');
    await expect(agent.act('big')).rejects.toThrow(/big: /);
    const raw = await (await served.ask('Count.', { protocol, model: 'big', stream: true })).text();
    expect(raw).toContain('one');
    expect(raw).not.toMatch(/\[DONE\]|message_stop|response\.completed/);
  });

  test('that fails before its first word gets a real HTTP status', async () => {
    const { ask } = await serve(remotePool(await vendor(() => ({ status: 429 }))));
    const response = await ask('Hi', { protocol, model: 'big', stream: true });
    expect([response.status, (await response.json()).error.type]).toEqual([429, 'rate_limit_error']);
  });
});

test('a cheap answer that was cut never votes, and the client sees none of it', async () => {
  const server = await vendor(({ model }) => (model === 'big' ? 'whole' : { text: LONG_TEXT, fault: 'cut' }));
  const events = await eventsOf(await (await serve(remotePool(server))).ask('Count.', { stream: true }));
  expect(events.map((event) => event.choices?.[0].delta.content ?? '').join('')).toBe('whole');
});

test.each([false, true])('a disconnect aborts every upstream call, and is billed, stream: %s', async (stream) => {
  const server = await vendor(() => ({ fault: 'hang' }));
  const { ask, metric } = await serve({ ...remotePool(server), parallel: true });
  const leave = new AbortController();
  const asked = ask('Hi', { stream, signal: leave.signal }).catch(() => {});
  await eventually(() => expect(server.calls).toHaveLength(2));
  leave.abort();
  await Promise.all([asked, ...server.calls.map(({ settled }) => settled)]);
  await eventually(async () => expect(await metric('daa_requests_in_flight')).toBe(0));
  expect(server.calls.map(({ outcome }) => outcome)).toEqual(['aborted', 'aborted']);
  expect(await metric('daa_cost_usd_total')).toBeGreaterThan(0);
});

test.each([
  [undefined, 'tool_calls'],
  ['length', 'length'],
])('parallel Gemini calls get their own indices, and the finish %s is sent as %s', async (finishReason, expected) => {
  const toolCalls = ['a', 'b'].map((path) => ({ name: 'read', arguments: { path } }));
  const server = await vendor(() => ({ toolCalls, finishReason }));
  const { ask } = await serve({ premium: google('gemini-3.8-flash', { baseUrl: server.url, apiKey: 'vendor-key' }) });
  const events = (
    await eventsOf(await ask('Read.', { stream: true, tools: [{ type: 'function', function: { name: 'read' } }] }))
  ).slice(0, -1);
  const pieces = events.flatMap(({ choices }) => choices[0].delta.tool_calls ?? []);
  const argumentsAt = (index) =>
    pieces
      .filter((piece) => piece.index === index)
      .map((piece) => piece.function.arguments)
      .join('');
  expect([argumentsAt(0), argumentsAt(1)]).toEqual(['{"path":"a"}', '{"path":"b"}']);
  expect(new Set(events.map(({ id }) => id)).size).toBe(1);
  expect(events.flatMap(({ choices }) => choices[0].finish_reason ?? [])).toEqual([expected]);
});

test.each([
  ['length', 'max_tokens', 'max_output_tokens'],
  ['refusal', 'refusal', 'content_filter'],
])('an answer that ends in %s says so in Messages and Responses', async (finishReason, stopReason, reason) => {
  const { anthropic, openai } = await serve({ premium: scriptedModel('big', { text: 'Half', finishReason }) });
  const message = await anthropic.messages.stream({ model: 'daa', ...PROTOCOLS.messages.body('Hi') }).finalMessage();
  const response = await openai.responses.stream({ model: 'daa', input: 'Hi' }).finalResponse();
  expect(message.stop_reason).toBe(stopReason);
  expect(response).toMatchObject({ status: 'incomplete', incomplete_details: { reason } });
});

test('however calls and text interleave, blocks open one at a time and lose nothing', () => {
  const inputs = fc.array(
    fc.dictionary(fc.string(), fc.string()).map((input) => JSON.stringify(input)),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(fc.string(), inputs, fc.array(fc.nat(), { minLength: 1 }), (text, calls, picks) => {
      const queues = [
        [...text].map((piece) => ({ type: 'text', text: piece })),
        ...calls.map((input, index) => [
          { type: 'tool-call', index, id: String(index), name: 'tool' },
          ...[...input].map((piece) => ({ type: 'tool-arguments', index, text: piece })),
        ]),
      ];
      const written = {};
      let open;
      const sequence = new BlockSequence({
        open(block) {
          expect(open).toBeUndefined();
          open = block;
        },
        append(block, piece) {
          expect(block).toBe(open);
          const key = block.call?.id ?? 'text';
          written[key] = (written[key] ?? '') + piece;
        },
        close: () => (open = undefined),
      });
      for (let turn = 0; queues.some((queue) => queue.length > 0); turn++) {
        const left = queues.filter((queue) => queue.length > 0);
        sequence.write(left[picks[turn % picks.length] % left.length].shift());
      }
      sequence.end();
      expect(open).toBeUndefined();
      expect(written).toEqual({ ...calls, ...(text && { text }) });
    }),
    { seed: 1 },
  );
});
