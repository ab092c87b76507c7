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

test("a Gemini client's level of thinking becomes a budget for a model that has no levels", async () => {
  const refusal = { status: 400, error: 'Thinking level is not supported for this model.' };
  const server = await serve(refusal, 'Sunny.');
  const generationConfig = { thinkingConfig: { thinkingLevel: 'LOW' } };
  const request = geminiRequestOf({ contents: { parts: { text: 'Hi' } }, generationConfig });
  await providers.genai(server.url, {}, 'gemini-2.5-flash').generate(request);
  expect(server.calls[1].body.generationConfig.thinkingConfig).toEqual({ thinkingBudget: 1024 });
});

test('a cache mark on the whole request still caches through OpenRouter', async () => {
  const server = await serve('Sunny.');
  const request = messagesRequestOf({ system: 'Rules. '.repeat(1000), messages, cache_control: { type: 'ephemeral' } });
  await providers.compatible(server.url, {}, 'anthropic/claude-opus-5.5').generate(request);
  expect(sent(server)).toContain('cache_control');
});

test('what local servers take is not refused', () => {
  const turn = { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'read', arguments: { path: 'a' } } }] };
  const request = chatRequestOf({ messages: [turn], max_tokens: -1, temperature: 3 });
  expect([request.maxOutputTokens, request.temperature]).toEqual([undefined, 3]);
  expect(request.messages[0].tool_calls[0].function.arguments).toBe('{"path":"a"}');
});
