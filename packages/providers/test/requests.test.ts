import { expect, test } from 'vitest';
import { chatRequestOf, geminiRequestOf, messagesRequestOf, responsesRequestOf } from '../src/requests/index.ts';
import { providers, sent, serve, user } from './providers.ts';

const annotations = { readOnlyHint: true };
const messages = [user('Hi')];

test.each([
  ['chat', chatRequestOf({ messages, tools: [{ type: 'function', function: { name: 'read', annotations } }] })],
  ['anthropic', messagesRequestOf({ messages, tools: [{ name: 'read', input_schema: {}, annotations }] })],
  ['responses', responsesRequestOf({ input: 'Hi', tools: [{ type: 'function', name: 'read', annotations }] })],
  [
    'genai',
    geminiRequestOf({
      contents: { parts: { text: 'Hi' } },
      tools: { function_declarations: [{ name: 'read', annotations }] },
    }),
  ],
])("MCP's readOnlyHint is kept on the tool, and %s is not sent it", async (name, request) => {
  expect([request.tools[0].annotations, request.source.requires]).toEqual([annotations, undefined]);
  const server = await serve('Sunny.');
  await providers[name](server.url).generate(request);
  expect(sent(server)).toMatch(/^(?!.*readOnly).*"read"/);
});

test.each([
  ['anthropic', 'claude-haiku-5-5', true],
  ['anthropic', 'deepseek-v4', false],
  ['genai', 'gemini-3.8-flash', false],
])("Claude Code's billing line reaches %s with %s: %s", async (name, id, isSent) => {
  const server = await serve('Sunny.');
  await providers[name](server.url, {}, id).generate(
    messagesRequestOf({ system: 'x-anthropic-billing-header: cch=1;\nBe brief.', messages }),
  );
  expect([sent(server).includes('cch=1'), sent(server).includes('"Be brief."')]).toEqual([isSent, true]);
});

test.each(['compatible', 'responses'])('%s is sent the same bytes when a client moves its cache mark', async (name) => {
  const server = await serve('Sunny.');
  for (const content of [[{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral' } }], 'Hi'])
    await providers[name](server.url).generate(messagesRequestOf({ messages: [user(content)] }));
  expect(sent(server, 0)).toBe(sent(server, 1));
});

test('thinking that a client turned off is off at other vendors too', async () => {
  const server = await serve('Sunny.');
  await providers.responses(server.url).generate(messagesRequestOf({ messages, thinking: { type: 'disabled' } }));
  expect(server.calls[0].body.reasoning).toEqual({ effort: 'none' });
});
